SELECT no_plan();
SET client_min_messages = error;

CREATE FUNCTION lead_of(id bigint) RETURNS text LANGUAGE sql RETURN split_part(epicenter.summary(id), E'\n', 1);

SELECT throws_ok(format('SELECT epicenter.%s(%s)', f, id), state, NULL, format('%s(%s)', f, id))
FROM unnest('{summary,draw,recovery_plan}'::text[]) f, (VALUES ('NULL', '22004'), ('99', '42704')) v (id, state);

INSERT INTO epicenter.lineage VALUES ('a', 'b'), ('a', 'e'), ('b', 'c'), ('c', 'd'), ('d', 'c'), ('d', 'e'), ('x', 'y');
SELECT epicenter.add_destination('ops', 'notify', '{}'), epicenter.set_route('*', 'ops'), epicenter.configure('group_wait', '0');
SELECT epicenter.raise_alert('b', 'freshness', 'critical'), epicenter.raise_alert('x', 'volume', 'critical');
SELECT epicenter.sweep();
SELECT epicenter_internal.route(clock_timestamp() + interval '10 minutes');
SELECT epicenter.raise_alert('a', 'freshness', 'critical', E'two\nlines \x1b[31m' || repeat('long ', 1000));

SELECT is(lead_of(1), 'Incident 1 (critical): a is stale, and is the likely cause of failures in 1 asset below it. '
          'Start there.', 'the lead');
SELECT matches(epicenter.summary(1), '(?n)^ +"two lines  \[31mlong [long ]{200,240}\.\.\."$', 'a message stays one short line');
SELECT results_eq('SELECT step, asset, state FROM epicenter.recovery_plan(1)',
                  $$VALUES (1, 'a', 'failing'), (2, 'b', 'failing'), (3, 'c', 'suspect'), (3, 'd', 'suspect'), (4, 'e', 'suspect')$$,
                  'an asset is rebuilt after all that it reads, and a cycle in one step');
SELECT throws_ok($$SELECT epicenter.draw(1, 'png')$$, '22023', 'format "png" is not known');
SELECT throws_ok($$SELECT epicenter.draw(1, max_assets => 0)$$, '22023');

SELECT epicenter.merge_incidents(2, 1), epicenter.acknowledge(1), epicenter.comment(1, 'vendor outage');
SELECT alike(epicenter.summary(2), 'Incident 1 %acknowledged by postgres%Incident 2 was merged into this%vendor outage%',
             'a merged id is followed');
SELECT alike(epicenter.draw(2), '%x  [FAILING: volume]  (no path from the root)%y  [suspect]',
             'a member that the root does not reach is still drawn');
SELECT set_has('SELECT asset FROM epicenter.recovery_plan(1)', $$VALUES ('x'), ('y')$$, 'and rebuilt');

SELECT epicenter.clear_alert('a');
SELECT is(lead_of(1), 'Incident 1 is recovering: a has cleared, but 2 other assets are still failing.', 'recovering');
SELECT epicenter.resolve(1, 'false_positive');
SELECT alike(epicenter.summary(1), 'Incident 1 is resolved. It began with a (freshness).%as false_positive%', 'resolved');
SELECT unalike(epicenter.draw(1), '%FAILING%', 'nothing fails in a resolved incident');

SELECT epicenter.raise_alert('a', 'freshness');
SELECT results_eq($$SELECT asset, incidents, times_root, pages, false_positives, time_to_acknowledge IS NOT NULL
                    FROM epicenter.check_stats ORDER BY asset$$,
                  $$VALUES ('a', 2::bigint, 2::bigint, 2::bigint, 1::bigint, true), ('b', 1, 0, 0, 1, true), ('x', 1, 0, 0, 1, true)$$,
                  'pages, a merged incident''s too, count against the root');

DELETE FROM epicenter.assets;
SELECT alike(epicenter.draw(1), 'a  [ROOT CAUSE, cleared: freshness]%', 'an incident outlives its lineage');
SELECT alike(epicenter.summary(epicenter.raise_alert('stranger')), '%Blast radius: not known%', 'or never had any');

INSERT INTO epicenter.lineage
SELECT 'wide', 'w' || i FROM generate_series(1, 2500) i UNION ALL SELECT 'w' || i / 5 + 1, 'v' || i FROM generate_series(1, 2500) i
UNION ALL SELECT 'v2222', 'board';
UPDATE epicenter.assets SET asset_type = 'dashboard', criticality = 'critical' WHERE name = 'board';
INSERT INTO epicenter.alerts (asset, kind) SELECT name, 'freshness' FROM epicenter.assets WHERE name <> 'board';
CREATE TABLE big AS
SELECT id, string_to_array(epicenter.draw(id), E'\n') AS lines FROM epicenter.open_incidents WHERE root_asset = 'wide';
SELECT cmp_ok(cardinality(lines), '<=', 40, '5,000 members fit a screen') FROM big;
SELECT is((SELECT count(*) FILTER (WHERE line LIKE '%[%') + sum(replace(substring(line, '([\d,]+) more'), ',', '')::int)
           FROM big, unnest(lines) line), 5002::bigint, 'and each asset is shown or counted');
SELECT alike(lines::text, '%board  [suspect]  critical dashboard%', 'the one that matters is shown') FROM big;
SELECT matches(epicenter.summary(id), 'Affected: +board.*and 4,993 more, 4,993 of them failing', 'and leads the summary''s list')
FROM big;

INSERT INTO epicenter.lineage SELECT 'feed', 'f' || i FROM generate_series(1, 8) i;
INSERT INTO epicenter.alerts (asset, kind, severity) SELECT 'f' || i, 'freshness', 'critical' FROM generate_series(1, 8) i;
SELECT epicenter.resolve(id) FROM big;
SELECT epicenter.sweep();
SELECT epicenter_internal.route(clock_timestamp() + interval '10 minutes');
SELECT results_eq($$SELECT asset, pages FROM epicenter.check_stats WHERE asset LIKE 'f%' AND pages > 0$$,
                  $$VALUES ('f1', 1::bigint)$$, 'a suspected root''s page counts against the first check below it');

SELECT * FROM finish();

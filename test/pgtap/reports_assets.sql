SELECT no_plan();

CREATE FUNCTION statuses() RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(concat_ws(':', asset, status, incident_id), ' ' ORDER BY asset) FROM epicenter.asset_status);

INSERT INTO epicenter.lineage VALUES ('a', 'b'), ('b', 'c'), ('c', 'b'), ('x', 'c');
SELECT is(statuses(), 'a:unmonitored b:unmonitored c:unmonitored x:unmonitored', 'no check has reported');
INSERT INTO epicenter.alerts (asset, kind, status) VALUES ('x', 'freshness', 'ok'), ('b', 'freshness', 'ok');
SELECT epicenter.raise_alert('a', 'freshness'), epicenter.raise_alert('zz');
SELECT is(statuses(), 'a:failing:1 b:suspect:1 c:suspect:1 x:healthy zz:failing:2', 'before settling');
SELECT epicenter.sweep();
SELECT is(statuses(), 'a:failing:1 b:suspect:1 c:suspect:1 x:healthy zz:failing:2', 'and after');

CREATE FUNCTION statuses_if_x_fails() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    seen text;
BEGIN
    PERFORM epicenter.raise_alert('x', 'freshness', 'critical');
    seen := statuses();
    RAISE division_by_zero;
EXCEPTION WHEN division_by_zero THEN
    RETURN seen || ' | ' || statuses();
END $$;
SELECT alike(statuses_if_x_fails(), '%b:suspect:3%x:failing:3% | %b:suspect:1%x:healthy%',
             'the worse incident is named, until it is rolled back');

SELECT lives_ok($$SELECT epicenter.assert_upstream_healthy('c')$$, 'a warning stops no job by default');
SELECT throws_ok($$SELECT epicenter.assert_upstream_healthy('c', 'WARN')$$, '55000',
                 'incident 1 is upstream of "c": a is stale');
SELECT lives_ok($$SELECT epicenter.assert_upstream_healthy('a', 'info')$$, 'a failing asset can be rebuilt');
SELECT throws_ok($$SELECT epicenter.assert_upstream_healthy('typo')$$, '42704', NULL, 'a typo does not pass');
SELECT throws_ok($$SELECT epicenter.assert_upstream_healthy('c', 'dire')$$, '22023');
SELECT throws_ok($$SELECT epicenter.assert_upstream_healthy('c', NULL)$$, '22004');

-- rename_asset
SELECT epicenter.set_owner('a%', 'ingest');
SELECT epicenter.mute('a', now() + interval '1 hour', 'migration');
SELECT is(epicenter.rename_asset('A', '"raw"."first"'), 'raw.first', 'a rename returns the new name');
SELECT results_eq('SELECT root_asset, owner, downstream_count FROM epicenter.incidents WHERE id = 1',
                  $$VALUES ('raw.first', 'ingest', 2)$$, 'and carries the failure, the owner and the edges');
SELECT is((SELECT asset FROM epicenter.mutes), 'raw.first', 'and the mute');
SELECT is(epicenter.raise_alert('a', 'freshness'), 1::bigint, 'a monitor can still use the old name');
SELECT epicenter.rename_asset('x', 'raw.second');
SELECT alike(statuses(), '%raw.second:healthy%', 'passes are carried too');
SELECT is(epicenter.rename_asset('raw.second', 'raw.Second'), 'raw.Second', 'only the case can change');
SELECT is(epicenter.rename_asset('raw.second', 'x'), 'x', 'a rename can be undone');
SELECT throws_ok($$SELECT epicenter.rename_asset('b', 'C')$$, '42710', 'asset "c" already exists');
SELECT epicenter.rename_asset('b', 'c', merge => true);
SELECT set_eq('SELECT upstream, downstream FROM epicenter.lineage', $$VALUES ('raw.first', 'c'), ('x', 'c')$$,
              'a merge leaves no loop or duplicate');
SELECT is(epicenter.rename_asset('zz', 'c'), 'c', 'a name that only alerts know can be given to an asset');
SELECT is(statuses(), 'c:failing:1 raw.first:failing:1 x:healthy', 'and its failure then groups');
SELECT epicenter.raise_alert('raw.first', 'freshness'), epicenter.sweep();
INSERT INTO epicenter.lineage VALUES ('a', 'x');
SELECT epicenter.sweep();
SELECT is(epicenter.lineage_path('a', 'c'), '{a,x,c}', 'a lineage row makes a new asset of a former name');
SELECT is((SELECT root_asset FROM epicenter.incidents WHERE id = 1), 'raw.first', 'which has none of its failures');
SELECT throws_ok($$SELECT epicenter.rename_asset('nowhere', 'y')$$, '42704');
SELECT throws_ok($$SELECT epicenter.rename_asset('x', '')$$, '22023');
SELECT throws_ok($$SELECT epicenter.rename_asset('x', NULL)$$, '22004');

SELECT epicenter.clear_alert('c'), epicenter.resolve(1, 'known_error');
SELECT is(statuses(), 'a:unmonitored c:healthy raw.first:failing x:healthy', 'a known error is not healthy');
SELECT epicenter.clear_alert('raw.first');
SELECT alike(statuses(), '%raw.first:healthy%', 'until it passes');

SET ROLE epicenter_reader;
SELECT lives_ok($$SELECT epicenter.why('c'), epicenter.assert_upstream_healthy('c'), epicenter.summary(1),
                         epicenter.draw(1), epicenter.recovery_plan(1), statuses(),
                         (SELECT max(s::text) FROM epicenter.check_stats s)$$, 'a reader can run every report');
SELECT throws_ok($$SELECT epicenter.rename_asset('x', 'y')$$, '42501');
RESET ROLE;

SELECT * FROM finish();

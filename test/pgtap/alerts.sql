SELECT no_plan();

SELECT throws_like(format('INSERT INTO epicenter.alerts (asset, %s) VALUES (''fine'', NULL), (%s)', field, row_values),
                   message, message)
FROM (VALUES ('kind', $$'', NULL$$, 'asset must name an asset, but is %'), ('kind', $$'  "" ', NULL$$, 'asset must name an asset, but is %'),
             ('kind', 'NULL, NULL', 'asset must name an asset, but is %'), ('kind', $$repeat('a', 2001), NULL$$, 'asset % is too long'),
             ('status', $$'a', 'maybe'$$, 'unknown status "maybe": use firing or cleared'),
             ('severity', $$'a', 'dire'$$, 'unknown severity "dire": use info, warning or critical'),
             ('confidence', $$'a', 140$$, 'confidence 140 is out of range: use 0 to 100'),
             ('confidence', $$'a', -1$$, 'confidence -1 is out of range%'),
             ('confidence', $$'a', 'NaN'$$, 'confidence NaN is out of range%'),
             ('occurred_at', $$'a', 'infinity'$$, 'occurred_at "infinity" is out of range%'),
             ('monitor', $$'a', repeat('m', 2001)$$, 'monitor is 2,001 bytes long, and the limit is 2,000 bytes'),
             ('details', $$'a', to_jsonb(repeat('d', 2000000))$$, 'details is % the limit is 1,048,576 bytes')
) bad (field, row_values, message);
SELECT is_empty('TABLE epicenter.alerts', 'a refused statement stores nothing');
SELECT is_empty('TABLE epicenter.incidents', 'and opens nothing');

INSERT INTO epicenter.alerts (asset, status, severity, kind, monitor, occurred_at)
VALUES ('a', ' FAIL ', 'High', 'Not Null', NULL, NULL), ('b', 'OK', 'low', 'My Kind', '', now()),
       ('c', 'Resolved', 'warn', NULL, ' m ', now()), ('d', '', '', '', NULL, now());
SELECT results_eq('SELECT status, severity, kind, monitor FROM epicenter.alerts ORDER BY id',
                  $$VALUES ('firing', 'critical', 'nulls', 'nulls'), ('cleared', 'info', 'My Kind', 'My Kind'),
                           ('cleared', 'warning', NULL, 'm'), ('firing', 'warning', NULL, NULL)$$,
                  'usual spellings are stored as ours, and empty means the default');
SELECT throws_ok($$UPDATE epicenter.alerts SET status = 'cleared'$$, '0A000', 'alerts cannot be updated');

COPY epicenter.alerts (asset, kind, status, message) FROM STDIN (FORMAT csv);
copied,freshness,,"late, again"
Copied,Stale,fail,
\.
SELECT is(occurrences, 2::bigint, 'COPY is correlated') FROM epicenter.incident_members WHERE asset = 'copied';

SELECT isnt(epicenter.raise_alert('long', message => repeat('é', 40000)), NULL, 'a long message is not refused');
SELECT ok(octet_length(message) <= 65536 AND message LIKE 'éé%é [cut]', 'but cut and marked')
FROM epicenter.alerts WHERE asset = 'long';

INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('db.up', 'db.down');
CREATE TABLE raised AS SELECT epicenter.raise_alert('down', 'freshness', 'critical', 'late') AS id;
SELECT is(epicenter.raise_alert('up', 'freshness'), (TABLE raised), 'raise_alert gives the promoted incident');
SELECT isnt(epicenter.raise_alert('up', 'nulls', column_name => 'x'), (TABLE raised), 'or a new one');
SELECT epicenter.raise_alert('up', 'nulls', column_name => 'y', occurred_at => now() + '1 hour'),
       epicenter.raise_alert('up', 'format', monitor => 'emails');

CREATE VIEW firing AS
SELECT string_agg(concat(monitor, ':' || column_name), ' ' ORDER BY monitor, column_name)
FROM epicenter.incident_members WHERE asset = 'db.up' AND firing;
SELECT is(epicenter.clear_alert('DB.UP', 'not_null', '"X"'), 1, 'clear_alert clears one check');
SELECT is(epicenter.clear_alert('up', 'emails'), 1, 'by its monitor');
SELECT is((TABLE firing), 'freshness nulls:y');
SELECT is(epicenter.clear_alert('up'), 2, 'or all, even one dated ahead');
SELECT is((TABLE firing), NULL);
SELECT is(epicenter.clear_alert('never heard of'), 0, 'an unknown asset is not bad input');

-- The settings of a dump's session are not enough to hide an alert.
SET check_function_bodies = off;
SET row_security = off;
SELECT isnt(epicenter.raise_alert('seeded'), NULL, 'a new alert in a restoring session is correlated');
RESET ALL;

BEGIN;
SELECT epicenter.raise_alert('kept');
SAVEPOINT s;
SELECT epicenter.raise_alert('undone'), epicenter.raise_alert('kept');
ROLLBACK TO s;
SELECT epicenter.raise_alert('kept');
COMMIT;
BEGIN;
SELECT epicenter.raise_alert('undone'), epicenter.sweep();
ROLLBACK;
SELECT results_eq($$SELECT root_asset, alert_count FROM epicenter.incidents WHERE root_asset IN ('kept', 'undone')$$,
                  $$VALUES ('kept', 2::bigint)$$, 'a rolled-back alert leaves no trace');

-- A statement's snapshot is older than the alerts that it raises.
SELECT epicenter.raise_alert('inside'), epicenter.configure('max_depth', 9), (SELECT count(*) FROM epicenter.incidents);
SELECT is(alert_count, 1::bigint, 'reading under it loses nothing') FROM epicenter.incidents WHERE root_asset = 'inside';

INSERT INTO epicenter.alerts (asset) SELECT 'many' FROM generate_series(1, 100001);
SELECT is(alert_count, 100001::bigint, 'a statement larger than a draft') FROM epicenter.incidents WHERE root_asset = 'many';

SELECT * FROM finish();

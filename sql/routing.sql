-- One page to the owner, one notice to those affected, and no silent suppression.
\pset format unaligned
INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('raw_orders', 'stg_orders'), ('stg_orders', 'fct_revenue'), ('fct_revenue', 'exec_dashboard');
UPDATE epicenter.assets SET owner = CASE name WHEN 'raw_orders' THEN 'ingest' WHEN 'stg_orders' THEN 'core' ELSE 'finance' END;

-- There is no clock yet, and adding a destination says so.
SELECT epicenter.add_destination('ingest-pager', 'notify');
CALL epicenter.tick();
SELECT epicenter.add_destination(name, 'notify') FROM unnest(ARRAY['core-pager', 'finance-chat', 'everyone']) name;
SELECT epicenter.configure('summary_to', 'everyone'), epicenter.configure('group_wait', '0');

CREATE TEMP VIEW messages AS
SELECT id, purpose, event, destination, status, reason,
       regexp_replace(concat_ws(E'\n', payload ->> 'title', payload ->> 'text'), '20\d\d-.{11} UTC|\d+ seconds?', '...', 'g') AS text
FROM epicenter.notifications ORDER BY id;

-- A failure that nobody would hear of shows in health.
INSERT INTO epicenter.alerts (asset, kind, severity, message)
VALUES ('stg_orders', 'freshness', 'critical', 'stale for 9h'), ('fct_revenue', 'freshness', 'warning', 'stale for 8h');
SELECT epicenter.sweep() \g /dev/null
SELECT * FROM epicenter.health WHERE item = 'routes';

SELECT epicenter.set_route('ingest', 'ingest-pager'), epicenter.set_route('core', 'core-pager'),
       epicenter.set_route('finance', notify_to => 'finance-chat');
CALL epicenter.tick();
\x on
SELECT purpose, destination, status, text FROM messages;

-- The real cause turns up. Its owner is paged, and the first one is told.
INSERT INTO epicenter.alerts (asset, kind, severity, message) VALUES ('raw_orders', 'freshness', 'critical', 'stale for 11h');
CALL epicenter.tick();
SELECT purpose, destination, status, text FROM messages OFFSET 3;
\x off

-- Everyone who was told hears of the end, muted or not.
SELECT epicenter.mute('raw_orders', now() + interval '2 hours', 'the connector is being replaced');
SELECT epicenter.resolve(1) \g /dev/null
CALL epicenter.tick();
SELECT purpose, destination, status FROM messages OFFSET 5;

-- What the mute holds back is on record.
INSERT INTO epicenter.alerts (asset, kind, severity) VALUES ('raw_orders', 'freshness', 'critical');
CALL epicenter.tick();
SELECT incident_id, purpose, destination, reason, detail, outcome FROM epicenter.suppressions ORDER BY id;
SELECT asset, reason, active, messages_held, incidents_held FROM epicenter.mutes;
SELECT name, type, status, pending, failed FROM epicenter.destinations ORDER BY name;
SELECT * FROM epicenter.health WHERE item IN ('routes', 'deliveries');

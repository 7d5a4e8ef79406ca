-- A database in mid-life, for the tests of dumps and upgrades: something in every state that has to survive.
SELECT epicenter.configure('group_wait', '0'), epicenter.configure('max_depth', 20);
SELECT epicenter.forbid_grouping('volume', 'freshness');

INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('raw.orders', 'stg.orders'), ('stg.orders', 'mart.revenue'), ('mart.revenue', 'Umsätze'),
       ('raw.users', 'stg.users'), ('raw.events', 'stg.events');
INSERT INTO epicenter.lineage (upstream, downstream, upstream_column, downstream_column)
VALUES ('stg.users', 'mart.revenue', 'id', 'user_id');
UPDATE epicenter.assets SET criticality = 'high', owner = 'finance' WHERE name = 'mart.revenue';
SELECT epicenter.set_owner('raw.%', 'ingest');

SELECT epicenter.add_destination('bell', 'notify');
SELECT epicenter.set_route('*', 'bell');
SELECT epicenter.set_operating_hours('night shift', ARRAY[1, 2, 3], '22:00', '23:00', 'Europe/Berlin');
SELECT epicenter.add_blackout('2020-01-01', '2020-01-02', 'migration');
SELECT epicenter.mute('raw.events', '2999-01-01', 'noisy');
INSERT INTO epicenter.measurements (asset, metric, value, measured_at)
VALUES ('raw.orders', 'row_count', 1000, '2020-01-01'), ('raw.orders', 'row_count', 1010, '2020-01-02');

SELECT epicenter.import_openlineage('{"eventType": "COMPLETE", "eventTime": "2020-01-01T00:00:00Z",
    "run": {"runId": "3f1d2c4e-0000-4000-8000-000000000001"}, "job": {"namespace": "etl", "name": "load_ads"},
    "inputs": [{"namespace": "lake", "name": "raw.ads"}], "outputs": [{"namespace": "lake", "name": "mart.ads"}]}');
SELECT epicenter.expect_report('openlineage', '1 year');

-- Its one rule stays quiet however long ago the story was told.
CREATE TABLE public.payments (id int, amount numeric);
SELECT epicenter.create_observer('shape', ARRAY['public.payments']);
SELECT epicenter.add_rule('shape', 'schema_drift');

-- An incident that was paged and has ended.
SELECT epicenter.raise_alert('raw.users', severity => 'critical');
CALL epicenter.tick();
SELECT epicenter.clear_alert('raw.users');
SELECT epicenter.sweep();

-- Two that were paged and then merged under their cause, and one that is muted.
SELECT epicenter.raise_alert(asset, severity => 'critical', message => E'tabs\tand\nlines \\ kept')
FROM unnest(ARRAY['mart.revenue', 'raw.events']) asset;
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('raw.orders', 'mart.refunds');
SELECT epicenter.raise_alert('mart.refunds', severity => 'critical', details => '{"rows": 0}');
CALL epicenter.tick();
SELECT epicenter.raise_alert('raw.orders', severity => 'critical');
SELECT epicenter.acknowledge(id), epicenter.comment(id, 'asked the vendor')
FROM epicenter.open_incidents WHERE root_asset = 'raw.orders';
CALL epicenter.tick();

-- A page that is planned and not yet sent.
SELECT epicenter.raise_alert('planned', severity => 'critical');
SELECT epicenter.sweep();
SELECT epicenter_internal.route(now());

-- Alerts that are not yet settled: a repeat, a new member, a clear and a new incident.
INSERT INTO epicenter.alerts (asset, severity, status)
VALUES ('raw.orders', 'critical', 'firing'), ('Umsätze', 'warning', 'firing'), ('mart.refunds', 'info', 'cleared');
SELECT epicenter.raise_alert('unsettled', severity => 'critical');

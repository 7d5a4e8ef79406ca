SET timezone = 'UTC';
INSERT INTO epicenter.lineage (upstream, downstream)
SELECT 'fivetran', 'raw_' || n FROM generate_series(1, 40) n
UNION ALL VALUES ('raw_1', 'report'), ('dim_date', 'sales'), ('dim_date', 'costs');
CREATE VIEW roots AS SELECT id, root_asset, root_inferred, status, alert_count FROM epicenter.open_incidents ORDER BY id;

-- A loader with no check dies, and two unrelated marts are late.
INSERT INTO epicenter.alerts (asset, kind, occurred_at)
SELECT 'raw_' || n, 'freshness', timestamptz '2025-03-01 03:00' + n * interval '32 seconds' FROM generate_series(1, 38) n
UNION ALL SELECT unnest(ARRAY['sales', 'costs']), 'freshness', '2025-03-01 03:30';
SELECT count(*) FROM roots;
SELECT epicenter.sweep();
SELECT * FROM roots;
SELECT epicenter.summary(1) ~ 'fivetran.*suspected|suspected.*fivetran' AS names_it,
       epicenter.summary(1) ~ '38 of its 40 tables\s+went stale\s+within 20 minutes' AS says_why;
SELECT evidence, (SELECT count(*) FROM epicenter.incident_members WHERE asset = 'fivetran') AS listed_as_member
FROM epicenter.incidents WHERE id = 1;

-- Later failures below it join at once.
SELECT epicenter.raise_alert('raw_39', 'volume', occurred_at => '2025-03-01 12:00'),
       epicenter.raise_alert('report', 'freshness', occurred_at => '2025-03-01 12:00');

-- A real failure replaces it.
BEGIN;
SELECT epicenter.raise_alert('fivetran', 'technical_error', occurred_at => '2025-03-01 04:00'), epicenter.sweep();
SELECT * FROM roots;
SELECT action, detail FROM epicenter.incident_activity WHERE action IN ('inferred', 'withdrawn') ORDER BY at;
ROLLBACK;

-- A passing check withdraws it, as do the setting and the loss of its edges. The incident stays with its first failure.
CREATE VIEW outcome AS
SELECT count(*) AS incidents, min(root_asset) FILTER (WHERE id = 1) AS first_root,
       (SELECT actor = 'system' FROM epicenter.incident_activity WHERE action = 'withdrawn') AS by_system,
       (SELECT detail FROM epicenter.incident_activity WHERE action = 'withdrawn')
FROM roots;
BEGIN;
SELECT epicenter.clear_alert('fivetran', 'freshness'), epicenter.sweep();
SELECT * FROM outcome;
ROLLBACK;
BEGIN;
SELECT epicenter.configure('infer_causes', 'off'), epicenter.sweep();
SELECT * FROM outcome;
ROLLBACK;
BEGIN;
DELETE FROM epicenter.lineage WHERE upstream = 'fivetran';
SELECT epicenter.sweep();
SELECT * FROM outcome;
ROLLBACK;

-- So does a person, and new failures do not bring it back.
BEGIN;
SELECT epicenter.withdraw_cause(1);
SELECT epicenter.raise_alert('raw_40', 'freshness', occurred_at => '2025-03-01 03:10') > 1 AS apart, epicenter.sweep();
SELECT * FROM outcome;
SELECT epicenter.withdraw_cause(1);
ROLLBACK;
BEGIN;
SELECT epicenter.split_incident(1, 'fivetran'), epicenter.sweep();
SELECT * FROM outcome;
ROLLBACK;

-- A member that a person splits off stays off, and a renamed suspect stays suspected.
BEGIN;
SELECT epicenter.split_incident(1, 'raw_7') > 1 AS split, epicenter.rename_asset('fivetran', 'loader'), epicenter.sweep();
SELECT root_asset, root_inferred, alert_count FROM roots;
ROLLBACK;

-- It clears when the failures that it covers have.
SELECT sum(epicenter.clear_alert('raw_' || n)) FROM generate_series(1, 39) n;
SELECT epicenter.sweep();
SELECT * FROM roots;
SELECT epicenter.clear_alert('report'), epicenter.sweep();
SELECT status, root_asset, root_inferred, resolution FROM epicenter.incidents WHERE id = 1;

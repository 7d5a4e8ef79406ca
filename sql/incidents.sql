-- From the first alert to the last.
SET search_path = epicenter;

INSERT INTO lineage (upstream, downstream)
VALUES ('raw_orders', 'stg_orders'), ('stg_orders', 'fct_revenue'), ('fct_revenue', 'exec_dashboard');

INSERT INTO alerts (asset, kind, severity, message, occurred_at)
VALUES ('fct_revenue', 'freshness', 'critical', 'stale for 9h', '2020-01-06 09:00Z'),
       ('raw_orders',  'freshness', 'critical', 'stale for 11h', '2020-01-06 09:00Z');

SELECT id, root_asset, alert_count, downstream_count FROM open_incidents;

-- A dashboard counts for more than a table, and a critical one for more still.
SELECT impact_score FROM open_incidents;
UPDATE assets SET asset_type = 'dashboard', owner = 'finance' WHERE name = 'exec_dashboard';
SELECT impact_score FROM open_incidents;
UPDATE assets SET criticality = 'critical' WHERE name = 'exec_dashboard';
SELECT sweep();
SELECT impact_score, description FROM open_incidents;

-- A problem of another kind inside the blast radius keeps its own incident.
SELECT raise_alert('stg_orders', 'format', column_name => 'email', occurred_at => '2020-01-06 09:10Z');

-- A failure above the root takes its place, and the incident keeps its id.
INSERT INTO lineage (upstream, downstream) VALUES ('orders_loader', 'raw_orders');
SELECT raise_alert('orders_loader', 'technical_error', occurred_at => '2020-01-06 09:20Z');

SELECT id, status, severity, title, failing_assets FROM open_incidents;
SELECT incident_id, asset, kind, is_root, hops FROM incident_members ORDER BY 1, hops;
SELECT asset, hops, owner, failing, member FROM incident_impact WHERE incident_id = 1;
SELECT asset, message FROM incident_alerts WHERE incident_id = 1 ORDER BY id;

-- The fix reaches the root first.
SELECT acknowledge(1), clear_alert('orders_loader'), sweep();
SELECT status, failing_assets FROM incidents WHERE id = 1;
SELECT clear_alert('raw_orders'), clear_alert('fct_revenue'), sweep();
SELECT status, resolution, alert_count FROM incidents WHERE id = 1;
SELECT actor = 'system' AS by_system, action, detail FROM incident_activity WHERE incident_id = 1 ORDER BY at, action DESC;

-- The rules that decided all this.
SELECT preset, cause, reach, by_column, string_agg(effect, ' ' ORDER BY effect) AS effects
FROM grouping_rules GROUP BY 1, 2, 3, 4 ORDER BY preset DESC, cause, reach, by_column;

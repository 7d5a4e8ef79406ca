\pset format unaligned
\pset tuples_only on
-- Times of day differ from run to run.
CREATE FUNCTION timeless(report text) RETURNS text LANGUAGE sql
RETURN regexp_replace(report, '\d{4}-\d\d-\d\d \d\d:\d\d UTC', '<time>', 'g');

INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('raw.orders', 'stg_orders'), ('raw.payments', 'stg_payments'), ('raw.customers', 'dim_customers'),
       ('stg_orders', 'fct_orders'), ('stg_payments', 'fct_orders'), ('stg_orders', 'order_items'),
       ('dim_customers', 'fct_revenue'), ('fct_orders', 'fct_revenue'), ('fct_orders', 'churn_features'),
       ('fct_revenue', 'Exec dashboard');
SELECT epicenter.set_owner('%', 'analytics'), epicenter.set_owner('raw.%', 'ingest');
INSERT INTO epicenter.assets (name, asset_type, owner, criticality)
VALUES ('Exec dashboard', 'dashboard', 'finance', 'critical'), ('churn_features', 'ml_feature', 'ml', NULL);

INSERT INTO epicenter.alerts (asset, kind, column_name, severity, message, occurred_at)
VALUES ('raw.orders', 'freshness', NULL, 'critical', 'no new rows for 11 hours', now() - interval '3 hours'),
       ('stg_orders', 'freshness', NULL, 'warning', 'stale for 10 hours', now() - interval '2 hours'),
       ('fct_revenue', 'freshness', NULL, 'critical', 'stale for 9 hours', now() - interval '50 minutes'),
       ('fct_revenue', 'volume', NULL, 'warning', '0 rows, expected about 1,200', now() - interval '40 minutes');
INSERT INTO epicenter.alerts (asset, kind) VALUES ('raw.customers', 'freshness');
INSERT INTO epicenter.alerts (asset, kind, column_name) VALUES ('fct_orders', 'format', 'email');
INSERT INTO epicenter.alerts (asset, kind, status) VALUES ('raw.payments', 'freshness', 'ok');

SELECT timeless(epicenter.summary(1));
SELECT epicenter.draw(1);
SELECT epicenter.draw(1, 'mermaid', max_assets => 6);
SELECT epicenter.why('raw.orders');
SELECT epicenter.why('fct_revenue');
SELECT epicenter.why('order_items');
SELECT epicenter.assert_upstream_healthy('Exec dashboard');

\pset format aligned
\pset tuples_only off
SELECT * FROM epicenter.asset_status ORDER BY status, lower(asset);
SELECT * FROM epicenter.recovery_plan(1);

-- The source is fixed, and the tables below it have not run yet.
SELECT epicenter.clear_alert('raw.orders'), epicenter.clear_alert('stg_orders');
SELECT split_part(epicenter.summary(1), E'\n', 1) AS lead;
SELECT epicenter.draw(1, 'ascii');

SELECT epicenter.resolve(3, 'false_positive');
SELECT asset, monitor, column_name, incidents, times_root, false_positives
FROM epicenter.check_stats ORDER BY asset, monitor;

-- A database describes itself, Airflow and Alertmanager report on it, and then Airflow goes quiet.
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE orders (id int, amount numeric, placed_on date) PARTITION BY RANGE (placed_on);
CREATE TABLE orders_2026 PARTITION OF orders FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE VIEW daily_sales AS SELECT placed_on AS day, sum(amount) AS total FROM orders GROUP BY 1;
CREATE MATERIALIZED VIEW best_day AS SELECT max(total) AS total FROM daily_sales;

SELECT source, assets, edges_added FROM epicenter.import_catalog_lineage();
SELECT upstream, upstream_column, downstream, downstream_column FROM epicenter.lineage ORDER BY 1, 2;

-- The load starts, and then fails with an event that names no dataset.
SELECT source, edges_added, fired FROM epicenter.import_openlineage('
  {"eventType": "START", "eventTime": "2026-03-01T02:00:00Z", "run": {"runId": "1"},
   "job": {"namespace": "airflow", "name": "load_orders"},
   "inputs": [{"namespace": "s3://exports", "name": "orders.csv"}],
   "outputs": [{"namespace": "postgres://db:5432", "name": "regression.public.orders"}]}
  {"eventType": "FAIL", "eventTime": "2026-03-01T02:01:00Z",
   "run": {"runId": "1", "facets": {"errorMessage": {"message": "disk full"}}},
   "job": {"namespace": "airflow", "name": "load_orders"}}');

-- Prometheus sees the stale view. Alertmanager sends the group twice.
SELECT '{"status": "firing", "alerts": [{"startsAt": "2026-03-01T04:00:00Z",
         "labels": {"alertname": "Stale", "table": "best_day", "kind": "freshness"}}]}' AS body \gset
SELECT fired, ignored FROM epicenter.import_alertmanager(:'body');
SELECT fired, ignored FROM epicenter.import_alertmanager(:'body');

SELECT incident_id, asset, monitor, kind, is_root FROM epicenter.incident_members ORDER BY hops;

-- The wrong function, and half a document.
SELECT epicenter.import_dbt_results(:'body');
SELECT epicenter.import_alertmanager(left(:'body', 40));

SELECT epicenter.expect_report('openlineage', '1 day');
SELECT FROM epicenter.sweep(now() + '25 hours');
SELECT source, format, assets, edges, firing, expected_every, silent FROM epicenter.sources ORDER BY 1;

-- Removing a source takes its edges away, and clears what it had raised.
SELECT edges_removed, cleared FROM epicenter.remove_source('openlineage');
SELECT asset, firing FROM epicenter.incident_members ORDER BY 1;
SELECT source, scope, assets FROM epicenter.source_scopes;

SET TimeZone = 'UTC';

-- One call watches a table with all four rules.
CREATE TABLE orders (id int, amount numeric, coupon text, created_at timestamptz);
INSERT INTO orders SELECT i, 10 + i % 50, 'code' || i % 8, now() FROM generate_series(1, 1000) i;
SELECT epicenter.watch('orders', time_column => 'created_at');
SELECT name, assets, every FROM epicenter.observers;
SELECT rule, options FROM epicenter.observer_rules ORDER BY rule;

-- A run stores measurements. The rules that learn are silent at first.
SELECT rule, status FROM epicenter.run_observer('public.orders');
SELECT metric, column_name, round(value::numeric, 2) AS value FROM epicenter.measurements
WHERE column_name IN ('amount', 'coupon') OR metric = 'row_count' ORDER BY column_name, metric;

-- Ten days later, with nothing changed.
INSERT INTO epicenter.measurements (asset, metric, column_name, value, measured_at)
SELECT asset, metric, column_name, value, measured_at - day * interval '1 day'
FROM epicenter.measurements, generate_series(1, 10) day WHERE metric <> 'schema';
SELECT rule, status FROM epicenter.run_observer('public.orders');

-- A load loses three coupons in ten, and a migration retypes a column.
UPDATE orders SET coupon = NULL WHERE id <= 300;
ALTER TABLE orders ALTER id TYPE bigint;
SELECT rule, status FROM epicenter.run_observer('public.orders');
SELECT kind, column_name, severity, message FROM epicenter.alerts WHERE status = 'firing' ORDER BY id;
SELECT root_asset, root_kind, alert_count FROM epicenter.open_incidents;

-- Putting both right clears them.
UPDATE orders SET coupon = 'code' || id % 8;
ALTER TABLE orders ALTER id TYPE int;
SELECT rule, status FROM epicenter.run_observer('public.orders');
SELECT column_name, firing FROM epicenter.incident_members ORDER BY column_name;

-- A table that lives elsewhere reports its own figures, and the same rules judge them.
SELECT epicenter.create_observer('warehouse', ARRAY['snowflake.raw.events'], every => '1 day');
SELECT epicenter.add_rule('warehouse', 'volume');
SELECT epicenter.add_rule('warehouse', 'volume', '{"threshold": 20, "direction": "down", "runs": 3}');
SELECT epicenter.add_rule('warehouse', 'freshness', '{"threshold": "6 hours"}');
INSERT INTO epicenter.measurements (asset, metric, value, measured_at)
SELECT 'raw.events', 'row_count', rows, now() - (9 - day) * interval '1 day'
FROM unnest(ARRAY[100, 101, 99, 100, 102, 98, 100, 101, 0]) WITH ORDINALITY t (rows, day);
INSERT INTO epicenter.measurements (asset, metric, value) VALUES ('raw.events', 'freshness', 9 * 3600);
SELECT rule, severity, detail FROM epicenter.run_observer('warehouse');

-- The detector can be tried on any series.
SELECT value, round(expected) AS expected, round(confidence) AS confidence
FROM epicenter.score_series(ARRAY(SELECT generate_series(timestamptz '2025-03-03', '2025-03-11', '1 day')),
                            ARRAY[100, 101, 99, 100, 102, 98, 100, 101, 0]);

-- Mistakes are refused, with the choices.
\set SHOW_CONTEXT never
SELECT epicenter.add_rule('warehouse', 'volume', '{"treshold": 20}');
SELECT epicenter.add_rule('warehouse', 'volume', '{"band": [10, 80]}');
SELECT epicenter.add_rule('warehouse', 'data_drift', '{"band": [100, 100]}');
SELECT epicenter.watch('orders', 'amount');
INSERT INTO epicenter.measurements (asset, metric, value) VALUES ('raw.events', 'rows', 5);

-- Dropping an observer clears what it had firing.
SELECT epicenter.drop_observer('warehouse');
SELECT count(*) FROM epicenter.incident_members WHERE firing;

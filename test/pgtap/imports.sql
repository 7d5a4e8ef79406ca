BEGIN;
SELECT no_plan();

CREATE FUNCTION pg_temp.webhook(status text, labels jsonb, more jsonb = '{}') RETURNS jsonb
RETURN jsonb_build_object('alerts', jsonb_build_array(jsonb_build_object('status', status, 'labels', labels) || more));

-- Argument types and NULLs
SELECT is((epicenter.import_alertmanager('{"alerts": [{"labels": {"job": "a"}}]}')).fired, 1, 'an untyped literal');
SELECT is((epicenter.import_alertmanager('{"alerts": [{"labels": {"job": "b"}}]}'::json)).fired, 1, 'json');
SELECT is((epicenter.import_document('{"alerts": [{"labels": {"job": "c"}}]}'::jsonb)).fired, 1, 'jsonb');
SELECT throws_ok(format('SELECT epicenter.import_%s(NULL)', name), '22004', NULL, name || ' refuses NULL')
FROM unnest(ARRAY['document', 'dbt_manifest', 'dbt_results', 'openlineage', 'alertmanager']) name;
SELECT throws_ok(format('SELECT epicenter.import_catalog_lineage(%L)', name), '22023', NULL, 'source ' || left(name, 9))
FROM unnest(ARRAY[' ', 'manual', repeat('x', 101)]) name;
SELECT throws_like($$SELECT epicenter.import_document('[]', format => 'csv')$$, '%"csv"%');
SELECT throws_ok($$SELECT epicenter.remove_source('nope')$$, '42704');
SELECT throws_ok($$SELECT epicenter.remove_source('alertmanager', 'nope')$$, '42704');
SELECT is((epicenter.remove_source('alertmanager')).cleared, 3, 'removing a source clears its checks');
SELECT is_empty('SELECT FROM epicenter.sources');

-- Alertmanager
SELECT epicenter.import_alertmanager(pg_temp.webhook('firing', '{"table": "t", "relation": "r"}'), 'relation');
SELECT epicenter.import_alertmanager(pg_temp.webhook('firing', '{"table": "u", "job": "j"}'), 'relation');
SELECT epicenter.import_alertmanager(pg_temp.webhook('resolved', '{"table": "u", "job": "j"}'), source => 'staging');
SELECT set_eq('SELECT asset FROM epicenter.incident_members WHERE firing', ARRAY['r', 'u'],
              'asset_label comes first, and another source clears nothing');

-- The catalog
CREATE SCHEMA "a.b";
CREATE TABLE "a.b".t (id int, price int, gone int, qty int);
ALTER TABLE "a.b".t DROP gone;
CREATE TABLE "Twin" (id int, fee int);
CREATE TABLE twin (id int, fee int);
CREATE TEMPORARY TABLE scratch (id int);
CREATE FUNCTION fees() RETURNS bigint RETURN (SELECT sum(fee) FROM twin);
CREATE VIEW through_function AS SELECT fees();
CREATE VIEW tangled AS
WITH RECURSIVE sales AS (SELECT id, price * qty AS total FROM "a.b".t),
               up (n) AS (SELECT qty FROM "a.b".t UNION SELECT n + 1 FROM up WHERE n < 3)
SELECT id, sum(total) AS total, (SELECT max(n) FROM up) AS most FROM sales FULL JOIN "Twin" USING (id) GROUP BY id
UNION ALL
SELECT 0, part, 0 FROM "Twin" w, LATERAL unnest(ARRAY[w.fee]) part;
CREATE VIEW whole AS SELECT to_jsonb(w) AS doc FROM "Twin" w;
CREATE VIEW on_ours AS SELECT * FROM epicenter.alerts;

SELECT is((epicenter.import_catalog_lineage()).assets, 7,
          'tables and views, without temporary ones or an extension''s');
SELECT set_eq(
    $$SELECT replace(concat_ws(' ', upstream, upstream_column, downstream, downstream_column), 'regression.', '')
      FROM epicenter.lineage WHERE upstream_column IS NOT NULL OR downstream LIKE '%function'$$,
    ARRAY['"a.b".t id public.tangled id', 'public.Twin id public.tangled id', '"a.b".t price public.tangled total',
          '"a.b".t qty public.tangled total', '"a.b".t qty public.tangled most', 'public.Twin fee public.tangled total',
          'public.Twin id public.whole doc', 'public.Twin fee public.whole doc', 'public.twin public.through_function'],
    'columns are followed through joins, subqueries, unions and recursion');
SELECT is((epicenter.import_catalog_lineage()).edges_added, 0, 'again changes nothing');
DROP VIEW whole;
SELECT is((epicenter.import_catalog_lineage()).edges_removed, 3, 'a dropped view goes');

-- expect_report
CREATE VIEW pg_temp.silent AS SELECT asset FROM epicenter.incident_members WHERE firing AND monitor = 'expect_report';
SELECT throws_ok($$SELECT epicenter.expect_report('dbt', '-1 hour')$$, '22023');
SELECT epicenter.expect_report(source, '1 day') FROM unnest(ARRAY['catalog', 'soda', 'never']) source;
SELECT epicenter.sweep(now() + '23 hours');
SELECT is_empty('TABLE silent', 'nobody is overdue');
SELECT epicenter.sweep(now() + '25 hours'), epicenter.sweep(now() + '26 hours');
SELECT bag_eq($$SELECT asset FROM epicenter.alerts WHERE monitor = 'expect_report'$$,
              ARRAY['source:catalog', 'source:soda', 'source:never'], 'one alert for each silent source');
SELECT is((SELECT ok FROM epicenter.health WHERE item = 'source never'), false, 'health shows it');
SELECT epicenter.import_catalog_lineage();
SELECT set_eq('TABLE silent', ARRAY['source:soda', 'source:never'], 'an import clears at once');
SELECT epicenter.expect_report('never', NULL);
SELECT set_eq('TABLE silent', ARRAY['source:soda'], 'so does no longer expecting it');
COMMIT;

INSERT INTO epicenter.alerts (asset, status, source) VALUES ('t', 'cleared', 'soda');
SELECT epicenter.sweep();
SELECT is_empty('TABLE silent', 'an alert that names its source is a report');

SELECT is(epicenter_internal.prune_imports(now(), 100), 1, 'only passing checks are pruned');

-- Roles
SET ROLE epicenter_importer;
SELECT lives_ok('SELECT epicenter.import_catalog_lineage(), epicenter.import_openlineage(''[]'')');
SELECT throws_ok($$SELECT epicenter.remove_source('catalog')$$, '42501');
SET ROLE epicenter_reporter;
SELECT throws_ok($$SELECT epicenter.import_alertmanager('{"alerts": []}')$$, '42501');
SET ROLE epicenter_reader;
SELECT isnt_empty('SELECT * FROM epicenter.sources, epicenter.source_scopes');
RESET ROLE;

SELECT * FROM finish();

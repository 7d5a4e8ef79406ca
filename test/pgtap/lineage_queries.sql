SELECT no_plan();

SELECT is(pg_get_function_result(f::regproc), 'TABLE(asset text, hops integer, asset_type text, owner text)', f)
FROM unnest(ARRAY['epicenter.blast_radius', 'epicenter.upstream']) f;
SELECT is(pg_get_function_result('epicenter.lineage_path'::regproc), 'text[]', 'epicenter.lineage_path');
SELECT throws_ok($$SELECT epicenter.blast_radius('a')$$, '42704', NULL, 'an empty graph knows no name');

INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('a', 'b'), ('b', 'c'), ('c', 'a'), ('c', 'd'), ('x.t', 'y.t'), ('"my.db".t2', 'Größe');

SELECT throws_ok(format('SELECT epicenter.%s(%s)', f, arguments), state, NULL, format('%s(%s)', f, arguments))
FROM unnest(ARRAY['blast_radius', 'upstream']) f,
     (VALUES ('NULL', '22004'), ($$''$$, '22023'), ($$'a', -1$$, '22023'), ($$'t'$$, '42702'),
             ($$'nowhere'$$, '42704'), ($$repeat('x', 3000)$$, '54000')) v (arguments, state);
SELECT throws_ok($$SELECT epicenter.lineage_path('a', NULL)$$, '22004', 'to_asset must not be null');

SELECT results_eq($$SELECT asset, hops FROM epicenter.blast_radius('a', NULL, NULL)$$,
                  $$VALUES ('b', 1), ('c', 2), ('d', 3)$$, 'a cycle is walked once, without the start');
SELECT is_empty($$SELECT epicenter.blast_radius('a', 0)$$, 'depth 0');
SELECT is_empty($$SELECT epicenter.blast_radius('d')$$, 'a leaf');
SELECT is(epicenter.lineage_path('a', 'A'), '{a}', 'the path to itself');
SELECT is(epicenter.lineage_path('d', 'a'), NULL, 'paths only go downstream');
SELECT is(epicenter.lineage_path('[MY.DB].t2', 'GRÖSSE'), ARRAY['"my.db".t2', 'Größe'], 'odd names');
SELECT is_empty($$SELECT name FROM epicenter.assets WHERE epicenter.lineage_path(name, name) <> ARRAY[name]$$,
                'every name that is shown finds its asset');

INSERT INTO epicenter.alerts (asset) VALUES ('only_alerted'), ('t');
SELECT is_empty($$SELECT epicenter.blast_radius('ONLY_ALERTED')$$, 'a name that only alerts know has no rows');
SELECT is(epicenter.lineage_path('only_alerted', 'a'), NULL, 'and no path');
SELECT throws_ok($$SELECT epicenter.blast_radius('t')$$, '42702', NULL, 'an alert does not settle an ambiguity');

INSERT INTO epicenter.lineage (upstream, downstream, upstream_column, downstream_column)
SELECT 'top' || i, side || i, 'id', 'id'
FROM generate_series(0, 29) i, unnest(ARRAY['left', 'right']) side
UNION ALL
SELECT side || i, 'top' || i + 1, NULL, NULL FROM generate_series(0, 29) i, unnest(ARRAY['left', 'right']) side;
SELECT is((SELECT ARRAY[count(*), max(hops)] FROM epicenter.blast_radius('top0', column_name => c)), '{90,60}',
          '30 stacked diamonds have a billion paths and 90 assets')
FROM unnest(ARRAY[NULL, 'id']) c;
SELECT is(cardinality(epicenter.lineage_path('top0', 'top30')), 61, 'and a shortest path');

SET ROLE epicenter_reader;
SELECT is((SELECT count(*) FROM epicenter.upstream('d')), 3::bigint, 'a reader can query');
SELECT throws_ok($$INSERT INTO epicenter.lineage VALUES ('p', 'q')$$, '42501', NULL, 'but not write');
SET ROLE epicenter_importer;
SELECT lives_ok($$INSERT INTO epicenter.lineage VALUES ('p', 'q')$$, 'an importer can add edges');
SELECT throws_ok($$DELETE FROM epicenter.lineage$$, '42501', NULL, 'but not delete them');
SET ROLE epicenter_admin;
SELECT lives_ok($$UPDATE epicenter.assets SET owner = 'x'; DELETE FROM epicenter.lineage$$, 'an admin can');
RESET ROLE;

SELECT * FROM finish();

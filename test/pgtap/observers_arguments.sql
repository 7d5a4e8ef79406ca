SELECT no_plan();
SET client_min_messages = error;
CREATE PUBLICATION everything FOR ALL TABLES;

CREATE TABLE t (id int, at timestamptz, other date);
CREATE SCHEMA a CREATE TABLE twin (id int);
CREATE SCHEMA b CREATE TABLE twin (id int);
CREATE SEQUENCE counter;
CREATE TEMP TABLE scratch (id int);
SELECT is(epicenter.create_observer(' o ', ARRAY['T', 'public.t']), 'o', 'create_observer returns the name');
SELECT is((SELECT assets FROM epicenter.observers), '{regression.public.t}', 'two spellings are one asset');

SELECT throws_ok(format('SELECT epicenter.%s', call), state, NULL, call) FROM (VALUES
    ($$create_observer('o', '{t}')$$, '42710'), ($$create_observer(NULL, '{t}')$$, '22023'),
    ($$create_observer('', '{t}')$$, '22023'), ($$create_observer('x', NULL)$$, '22023'),
    ($$create_observer('x', '{}')$$, '22023'), ($$create_observer('x', '{NULL}')$$, '22023'),
    ($$create_observer('x', '{twin}')$$, '42702'), ($$create_observer('x', '{t}', '0')$$, '22023'),
    ($$create_observer('x', '{t}', NULL)$$, '22023'), ($$create_observer('x', '{t}', row_budget => 5)$$, '22023'),
    ($$create_observer('x', '{t}', timeout => '-1s')$$, '22023'),
    ($$create_observer('x', '{t}', time_zone => 'Mars')$$, '22023'),
    ($$alter_observer('x')$$, '42704'), ($$alter_observer('o', every => '5 years')$$, '22023'),
    ($$alter_observer('o', owner => 'nobody_at_all')$$, '42704'),
    ($$drop_observer(NULL)$$, '42704'), ($$run_observer('x')$$, '42704'), ($$add_rule('x', 'volume')$$, '42704'),
    ($$add_rule('o', 'size')$$, '22023'), ($$add_rule('o', NULL)$$, '22023'), ($$remove_rule('o', 'volume')$$, '42704'),
    ($$alter_rule('o', NULL, '{}')$$, '42704'),
    ($$watch(NULL)$$, '42809'), ($$watch('counter')$$, '42809'), ($$watch('scratch')$$, '42809'),
    ($$watch('t', 'nope')$$, '42703'), ($$watch('t', 'id')$$, '22023'), ($$unwatch('t')$$, '42704'),
    ($$add_rule('o', 'data_drift', '{"columns": ["nope"]}')$$, '42703'),
    ($$score_series('{2025-01-01}', '{1,2}')$$, '22023'), ($$score_series('{NULL}', '{1}')$$, '22023'),
    ($$score_series('{infinity}', '{1}')$$, '22023')) v (call, state);

SELECT throws_ok(format('SELECT epicenter.add_rule(%L, %L, %L)', 'o', kind, options), '22023', NULL,
                 kind || ' ' || options)
FROM (VALUES
    ('volume', '[]'), ('volume', '{"time_column": "at"}'), ('volume', '{"band": [19, 80]}'),
    ('volume', '{"band": [80, 60]}'), ('volume', '{"band": [60, 101]}'), ('volume', '{"band": 60}'),
    ('volume', '{"mode": "threshold"}'), ('volume', '{"mode": "confidence", "threshold": 5}'),
    ('volume', '{"threshold": 5, "band": [60, 80]}'), ('volume', '{"threshold": -1}'),
    ('volume', '{"threshold": "NaN"}'),
    ('volume', '{"threshold": {}}'), ('volume', '{"threshold": 5, "unit": "kg"}'), ('volume', '{"runs": 3}'),
    ('volume', '{"threshold": 5, "runs": 2.5}'), ('volume', '{"threshold": 5, "runs": 0}'),
    ('volume', '{"threshold": 5, "baseline": "last_run", "runs": 3}'),
    ('volume', '{"mode": "confidence", "Mode": "x"}'),
    ('freshness', '{"threshold": 6}'), ('freshness', '{"threshold": "soon"}'),
    ('freshness', '{"threshold": "-1 hour"}'),
    ('data_drift', '{"metrics": ["row_count"]}'), ('data_drift', '{"threshold": {"median": 5}}'),
    ('data_drift', '{"columns": []}'), ('data_drift', '{"columns": [null]}'),
    ('schema_drift', '{"column_added": "info"}'), ('schema_drift', '{"band": [60, 80]}')) v (kind, options);
SELECT is_empty('TABLE epicenter.observer_rules', 'nothing refused was kept');

SELECT is(epicenter.add_rule('o', 'Data Drift', NULL), 'data_drift', 'kinds in any spelling');
SELECT is(epicenter.add_rule('o', 'data_drift'), 'data_drift', 'the same rule again adds nothing');
SELECT is(epicenter.add_rule('o', 'data_drift', '{"threshold": {"mean": "5"}, "columns": "ID", "band": null}'),
          'data_drift_2', 'another of the kind gets a name of its own');
SELECT lives_ok($$SELECT epicenter.add_rule('o', 'freshness', '{"time_column": "AT"}')$$, 'a column in any case');
SELECT throws_like($$SELECT epicenter.add_rule('o', 'freshness', '{"time_column": "other"}')$$,
                   '%already has time_column%', 'freshness rules share a time column');
SELECT throws_ok($$SELECT epicenter.alter_observer('o', '{t,a.twin}')$$, '42703', NULL, 'which a new asset must have');
SELECT epicenter.alter_rule('o', 'freshness', '{"threshold": "1 day"}'), epicenter.remove_rule('o', 'data_drift_2');
SELECT results_eq('SELECT rule, options FROM epicenter.observer_rules ORDER BY 1',
                  $$VALUES ('data_drift', '{}'::jsonb), ('freshness', '{"threshold": "1 day"}')$$,
                      'rules change and go');
SELECT epicenter.alter_observer('o', '{a.twin}', every => '1 month', enabled => false);
SELECT results_eq('SELECT assets, every, next_run_at FROM epicenter.observers',
                  $$VALUES ('{regression.a.twin}'::text[], interval '1 month', NULL::timestamptz)$$, 'so do observers');
SELECT is_empty($$SELECT FROM epicenter.run_observer('o') WHERE status = 'error'$$, 'a paused one runs by hand');

SELECT is(epicenter.watch('t'), epicenter.watch('t', 'at'), 'watching twice is watching once');
SELECT is((SELECT options FROM epicenter.observer_rules WHERE observer = 'public.t' AND rule = 'freshness'),
          '{"time_column": "at"}', 'though it can set the time column');
SELECT count(*) FROM epicenter.run_observer('t');
SELECT epicenter.unwatch('t'), epicenter.drop_observer('o');
SELECT is_empty(format('TABLE %s', oid::regclass), 'nothing is left in ' || relname) FROM pg_class
WHERE relnamespace = 'epicenter_internal'::regnamespace AND relkind = 'r' AND relname ~ '^(observer|measurement)';

SELECT throws_ok(format('INSERT INTO epicenter.measurements (asset, metric, column_name, value, measured_at, details)
                         VALUES (%s)', row), '22023', NULL, row)
FROM unnest(ARRAY[
    $$NULL, 'row_count', NULL, 1, now(), NULL$$, $$'t', NULL, NULL, 1, now(), NULL$$,
    $$'t', 'row_count', 'id', 1, now(), NULL$$, $$'t', 'mean', NULL, 1, now(), NULL$$,
    $$'t', 'completeness', 'id', 101, now(), NULL$$, $$'t', 'row_count', NULL, 1, now() + '2 days', NULL$$,
    $$'t', 'row_count', NULL, 1, '-infinity', NULL$$, $$'t', 'schema', NULL, NULL, now(), NULL$$,
    $$'t', 'schema', NULL, NULL, now(), '["id"]'$$, $$'t', 'schema', NULL, NULL, now(), '{"id": 4}'$$]) row;
SELECT throws_ok($$INSERT INTO epicenter.measurements (asset, metric, source)
                   VALUES ('t', 'row_count', repeat('x', 2001))$$, '54000', NULL, 'a source past the limit');

SELECT is_empty($$SELECT epicenter.score_series('{}', '{}')$$, 'an empty series');
SELECT results_eq($$SELECT value, confidence
                    FROM epicenter.score_series('{2025-01-03,2025-01-01,2025-01-02}', '{NaN,1,NULL}')$$,
                  $$VALUES (1::float8, 0::float8), (NULL, 0), ('NaN', 0)$$, 'points are sorted, and gaps passed over');
CREATE TABLE series AS
SELECT array_agg(timestamptz '2025-03-03' + i * interval '1 day') AS times,
    array_agg(100 + i * 37 % 11)::float8[] AS vals
FROM generate_series(1, 40) i;
SELECT results_eq('SELECT s.* FROM series, epicenter.score_series(times, vals) s LIMIT 20',
                  'SELECT s.* FROM series, epicenter.score_series(times[:20], vals[:20]) s',
                      'later points change nothing');

SELECT * FROM finish();

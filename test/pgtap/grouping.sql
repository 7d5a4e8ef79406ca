SELECT no_plan();

-- Open incidents as "root: members", such as "a: a b | x: x".
CREATE FUNCTION groups() RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(line, ' | ' ORDER BY line) FROM (
        SELECT i.root_asset || ': ' || string_agg(m.asset, ' ' ORDER BY m.asset) AS line
        FROM epicenter.open_incidents i JOIN epicenter.incident_members m ON m.incident_id = i.id
        GROUP BY i.id, i.root_asset) lines);

-- Edges are "a>b" or "a.x>b.y"; alerts are "asset[.column] kind hour". The story is told in one statement, row by
-- row, backwards, and with the lineage last, and each is read before and after a sweep. All must agree.
CREATE FUNCTION outcome(edges text, alerts text[], setup text DEFAULT 'SELECT') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    telling text;
    outcomes text[];
    add_edges CONSTANT text := $sql$
        INSERT INTO epicenter.lineage (upstream, upstream_column, downstream, downstream_column)
        SELECT e[1], e[2], e[3], e[4] FROM regexp_matches($1, '(\w+)(?:\.(\w+))?>(\w+)(?:\.(\w+))?', 'g') e$sql$;
    add_alerts CONSTANT text := $sql$
        INSERT INTO epicenter.alerts (asset, column_name, kind, occurred_at)
        SELECT a[1], a[2], a[3], timestamptz '2020-01-06' + a[4]::float8 * interval '1 hour'
        FROM unnest($1) alert, regexp_match(alert, '^(\w+)(?:\.(\w+))? (.*) (\S+)$') a$sql$;
BEGIN
    FOREACH telling IN ARRAY ARRAY['at once', 'in order', 'backwards', 'lineage last'] LOOP
        BEGIN
            EXECUTE setup;
            IF telling <> 'lineage last' THEN EXECUTE add_edges USING edges; END IF;
            IF telling = 'at once' THEN
                EXECUTE add_alerts USING alerts;
            ELSE
                FOR i IN 1..cardinality(alerts) LOOP
                    EXECUTE add_alerts
                    USING ARRAY[alerts[CASE telling WHEN 'backwards' THEN cardinality(alerts) + 1 - i ELSE i END]];
                END LOOP;
            END IF;
            IF telling = 'lineage last' THEN EXECUTE add_edges USING edges; ELSE outcomes := outcomes || groups(); END IF;
            PERFORM epicenter.sweep();
            outcomes := outcomes || groups();
            RAISE SQLSTATE 'UNDO0';
        EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
        END;
    END LOOP;
    RETURN string_agg(DISTINCT o, ' OR ') FROM unnest(outcomes) o;
END $$;

SELECT is(outcome(edges, alerts::text[], coalesce('SELECT epicenter.' || setup, 'SELECT')), expected, name)
FROM (VALUES
    ('independent roots stay apart, and the symptom is in one', 'a>c x>c',
     '{a freshness 0, x freshness 1, c freshness 2}', NULL, 'a: a c | x: x OR a: a | x: c x'),
    ('a symptom joins its nearest explainer', 'a>b b>c x>c', '{a freshness 0, x freshness 0, c freshness 0}', NULL,
     'a: a | x: c x'),
    ('a format check is no symptom of staleness', 'a>b', '{a freshness 0, b format 0}', NULL, 'a: a | b: b'),
    ('unless grouping is by lineage', 'a>b', '{a freshness 0, b format 0}', $$configure('grouping', 'lineage')$$,
     'a: a b'),
    ('a schema change breaks a job, whose table goes stale', 'a>b',
     '{a schema_change 0, b technical_error 1, b freshness 2}', NULL, 'a: a b b'),
    ('strict does not go from a job to its table', 'a>b', '{a schema_change 0, b technical_error 1, b freshness 2}',
     $$configure('grouping', 'strict')$$, 'a: a b | b: b'),
    ('nulls follow a column', 'a>b', '{a.id nulls 0, b.ID nulls 0}', NULL, 'a: a b'),
    ('and not into another', 'a>b', '{a.id nulls 0, b.that nulls 0}', NULL, 'a: a | b: b'),
    ('unless that is declared', 'a.id>b.that', '{a.id nulls 0, b.that nulls 0}', NULL, 'a: a b'),
    ('a declared edge replaces the same name', 'a.id>b.that', '{a.id nulls 0, b.id nulls 0}', NULL, 'a: a | b: b'),
    ('declared and undeclared edges chain', 'a.id>b.key b>c', '{a.id nulls 0, c.key nulls 0}', NULL, 'a: a c'),
    ('a failure with no column meets any', 'a>b', '{a nulls 0, b.that nulls 0}', NULL, 'a: a b'),
    ('a cycle is rooted at its earliest', 'a>b b>c c>a', '{a freshness 2, b freshness 1, c freshness 3}', NULL,
     'b: a b c'),
    ('explaining one member of a root group takes it all', 'a>b', '{b duplicates 0, b volume 1, a freshness 2}', NULL,
     'a: a b b'),
    ('Thursday did not cause Monday', 'a>b', '{b freshness 0, a freshness 72}', NULL, 'a: a | b: b'),
    ('unless the window is off', 'a>b', '{b freshness 0, a freshness 72}', $$configure('promotion_window', 'off')$$,
     'a: a b'),
    ('a cascade of 90 minutes', 'a>b', '{a freshness 0, b freshness 1.5}', NULL, 'a: a b'),
    ('a cascade of 3 days', 'a>b', '{a freshness 0, b freshness 72}', NULL, 'a: a b'),
    ('a forgotten incident explains nothing', 'a>b', '{a freshness 0, b freshness 192}', NULL, 'a: a | b: b'),
    ('until it fires again', 'a>b', '{a freshness 0, b freshness 192, a freshness 193}', NULL, 'a: a b'),
    ('healthy assets in between do not matter', 'a>b b>c c>d d>e e>f f>g', '{a freshness 0, g freshness 0}', NULL,
     'a: a g'),
    ('max_depth does', 'a>b b>c c>d d>e e>f f>g', '{a freshness 0, g freshness 0}', $$configure('max_depth', 5)$$,
     'a: a | g: g'),
    ('a chain goes past max_depth', 'a>b b>c', '{a freshness 0, b freshness 0, c freshness 0}',
     $$configure('max_depth', 1)$$, 'a: a b c'),
    ('no kind groups on lineage alone', 'a>b b>c', '{a format 0, b  0, c freshness 0}', NULL, 'a: a b c'),
    ('kinds match in any spelling', 'a>b', '{a Schema-Drift 0, b TECHNICAL ERROR 0}', NULL, 'a: a b'),
    ('unfamiliar kinds group like custom', 'a>b', '{a latency 0, b custom 0}', NULL, 'a: a b'),
    ('and with nothing else', 'a>b', '{a latency 0, b freshness 0}', NULL, 'a: a | b: b'),
    ('a rule can name one', 'a>b', '{a Latency 0, b freshness 0}', $$allow_grouping('latency', 'stale')$$, 'a: a b'),
    ('which then is custom no more', 'a>b', '{a latency 0, b custom 0}', $$allow_grouping('latency', 'freshness')$$,
     'a: a | b: b'),
    ('a rule can be forbidden', 'a>b', '{a freshness 0, b volume 0}', $$forbid_grouping('freshness', 'volume')$$,
     'a: a | b: b'),
    ('a forbidden pair beats a wildcard', 'a>b', '{a nulls 0, b skipped 0}', $$forbid_grouping('nulls', 'skipped')$$,
     'a: a | b: b'),
    ('a rule can be narrowed', 'a>b', '{a freshness 0, a volume 0, b volume 0}',
     $$allow_grouping('*', 'volume', 'same_asset')$$, 'a: a a | b: b'),
    ('checks on a name that lineage lacks group as on any asset', 'a>b', '{Z freshness 0, Z volume 1}', NULL, 'Z: Z Z')
) cases (name, edges, alerts, setup, expected);

-- Repeats and the order of events.
CREATE FUNCTION report(asset text, status text, hour int, severity text DEFAULT NULL) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter.alerts (asset, kind, status, severity, occurred_at)
    VALUES (asset, 'freshness', status, severity, timestamptz '2020-01-06' + hour * interval '1 hour');
END;
CREATE FUNCTION failures(of text) RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(format('%s x%s from %s, %s', CASE WHEN firing THEN 'firing' ELSE 'cleared' END, occurrences,
                             extract(hour FROM first_seen), i.status), '; ' ORDER BY i.id)
    FROM epicenter.incident_members m JOIN epicenter.incidents i ON i.id = m.incident_id WHERE asset = of);

SELECT report('r', 'firing', 1, 'warning'), report('r', 'firing', 2, 'critical');
SELECT is(severity, 'critical', 'severity follows the latest alert up') FROM epicenter.open_incidents;
SELECT report('R', 'firing', 3, 'warning');
SELECT is(failures('r'), 'firing x3 from 1, open', 'repeats are one failure');
SELECT is((severity, alert_count), ('warning'::text, 3::bigint), 'and down') FROM epicenter.open_incidents;

SELECT report('r', 'cleared', 2);
SELECT is(failures('r'), 'firing x3 from 1, open', 'a clear older than the latest firing clears nothing');
SELECT report('r', 'cleared', 3);
SELECT is(failures('r'), 'cleared x3 from 1, recovering', 'at equal times the later row wins');
SELECT report('r', 'firing', 0);
SELECT is(failures('r'), 'cleared x4 from 0, recovering', 'a late firing moves first_seen and stays cleared');
SELECT report('r', 'firing', 3);
SELECT is(failures('r'), 'firing x5 from 0, open', 'firing again is the same failure');
SELECT report('r', 'cleared', 5), epicenter.sweep(), report('r', 'firing', 4);
SELECT is(failures('r'), 'cleared x6 from 0, resolved', 'a late firing is counted in the resolved incident');
SELECT epicenter.sweep();
SELECT is(alert_count, 6::bigint, 'and stays counted there') FROM epicenter.incidents WHERE root_asset = 'r';
SELECT is(count(*), 6::bigint, 'with its link') FROM epicenter.incident_alerts WHERE status = 'firing';

SELECT report('p', 'cleared', 5);
SELECT is(failures('p'), NULL, 'a clear with nothing open opens nothing');
SELECT epicenter.sweep(), report('p', 'firing', 4);
SELECT is(failures('p'), 'cleared x1 from 4, recovering', 'a firing older than a pass is recorded as cleared');
SELECT epicenter.sweep();

-- Lineage that arrives late, and goes.
SELECT report('orders', 'firing', 1), report('raw.orders', 'firing', 2), report('revenue', 'firing', 3),
       report('costs', 'firing', 3), report('prod.marts.costs', 'cleared', 4), epicenter.sweep();
SELECT is(count(*), 4::bigint, 'each unknown name has an incident') FROM epicenter.open_incidents;
CREATE TABLE first_incident AS SELECT min(id) AS id FROM epicenter.open_incidents;
INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('prod.raw.orders', 'prod.marts.revenue'), ('prod.raw.bills', 'prod.marts.costs');
SELECT epicenter.sweep();
SELECT is(groups(), 'prod.raw.orders: prod.marts.revenue prod.raw.orders', 'lineage merges them');
SELECT is(failures('prod.raw.orders'), 'firing x2 from 1, open', 'two spellings of a check become one failure');
SELECT is(failures('prod.marts.costs'), 'cleared x1 from 3, resolved', 'a pass under another spelling clears');
SELECT is(count(*), 3::bigint, 'the oldest incident has all the alerts')
FROM epicenter.incident_alerts WHERE incident_id = (TABLE first_incident);
SELECT is(array_agg(merged_into), array_fill((TABLE first_incident), '{2}'), 'the others name it')
FROM epicenter.incidents WHERE status = 'merged';

DELETE FROM epicenter.lineage WHERE upstream = 'prod.raw.orders';
SELECT epicenter.sweep();
SELECT is(groups(), 'prod.marts.revenue: prod.marts.revenue | prod.raw.orders: prod.raw.orders', 'a removed edge splits');
SELECT matches(detail, '^prod.marts.revenue \(freshness\) left for incident \d+', 'the move is in the activity')
FROM epicenter.incident_activity WHERE incident_id = (TABLE first_incident) AND action = 'left';

INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('prod.raw.orders', 'prod.marts.revenue');
SELECT epicenter.forbid_grouping('freshness', 'freshness'), epicenter.sweep();
SELECT is(count(*), 2::bigint, 'a forbidden rule keeps them apart') FROM epicenter.open_incidents;
SELECT is_empty($$SELECT FROM epicenter.grouping_rules WHERE cause = 'freshness' AND effect = 'freshness'$$);
SELECT ok(epicenter.reset_grouping('stale', 'stale'), 'a rule can be reset by a synonym');
SELECT epicenter.sweep();
SELECT is(count(*), 1::bigint, 'and its reset regroups') FROM epicenter.open_incidents;

-- Bad rules and settings.
SELECT throws_like(format('SELECT epicenter.%s', call), message, call) FROM (VALUES
    ($$allow_grouping('a', 'b', 'sideways')$$, 'unknown reach "sideways": use same_asset, downstream or both'),
    ($$allow_grouping('', 'b')$$, 'invalid kind ""%'),
    ($$forbid_grouping('a', NULL)$$, 'effect must not be null'),
    ($$configure('grouping', 'loose')$$, '%"loose"%"grouping"%balanced, strict or lineage'),
    ($$configure('max_depth', -1)$$, '%"-1"%"max_depth"%a whole number from 0 up or off'),
    ($$configure('max_depth', 2.5)$$, '%"2.5"%'),
    ($$configure('recency_window', 'soon')$$, '%"soon"%an interval%'),
    ($$configure('recency_window', interval '-1 day')$$, '%"-1 days"%'),
    ($$configure('sweep_interval', '0.5 seconds')$$, '%1 second or more%'),
    ($$configure('depth', 1)$$, 'unknown setting "depth"')) bad (call, message);
SELECT is(epicenter.configure('Recency Window', interval '36 hours'), '36:00:00', 'an interval is taken as it is');
SELECT is(epicenter.configure('recency_window', NULL), '7 days', 'NULL restores the default');

SELECT * FROM finish();

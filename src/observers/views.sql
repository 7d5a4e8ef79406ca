-- Periods are in seconds, since date_bin() takes no months.
CREATE VIEW epicenter_internal.observer_schedule AS
SELECT t.id AS target_id, t.observer_id, period.every, coalesce(turn.began_at + period.every, t.added_at) AS due_at
FROM epicenter_internal.observer_target t
JOIN epicenter_internal.observer o ON o.id = t.observer_id
LEFT JOIN epicenter_internal.observer_turn turn ON turn.target_id = t.id,
LATERAL (SELECT make_interval(secs => extract(epoch FROM o.every)) AS every) period
WHERE o.enabled AND EXISTS (SELECT FROM epicenter_internal.observer_rule r WHERE r.observer_id = o.id);

CREATE VIEW epicenter.observers AS
SELECT o.name, t.assets, o.every, o.enabled, o.owner, o.row_budget, o.timeout, o.time_zone, t.last_run_at,
       (SELECT min(due_at) FROM epicenter_internal.observer_schedule WHERE observer_id = o.id) AS next_run_at
FROM epicenter_internal.observer o,
LATERAL (SELECT array_agg(asset ORDER BY id) AS assets, max(ran_at) AS last_run_at
         FROM epicenter_internal.observer_target WHERE observer_id = o.id) t;
COMMENT ON VIEW epicenter.observers IS 'Every observer, with its assets and its schedule.';

CREATE VIEW epicenter.observer_rules AS
SELECT o.name AS observer, r.name AS rule, r.kind, r.options
FROM epicenter_internal.observer o JOIN epicenter_internal.observer_rule r ON r.observer_id = o.id;
COMMENT ON VIEW epicenter.observer_rules IS 'Every rule of every observer, with its options.';

CREATE VIEW epicenter.observer_status AS
SELECT o.name AS observer, t.asset, r.name AS rule, r.kind,
       CASE WHEN failed THEN 'error' WHEN firing.checks > 0 THEN 'firing'
            WHEN series.judged > 0 THEN 'passing' ELSE 'learning' END AS status,
       CASE WHEN NOT failed THEN firing.severity END AS severity,
       CASE WHEN failed THEN t.error
            WHEN firing.checks > 0 THEN firing.message ||
                 CASE WHEN firing.checks > 1 THEN format('; and %s more', firing.checks - 1) ELSE '' END
            WHEN t.ran_at IS NULL THEN 'not run yet'
            WHEN series.total = 0 THEN 'no measurements yet'
            WHEN r.kind <> 'data_drift' THEN series.message
            ELSE format('judging %s of %s metrics', series.judged, series.total) ||
                 CASE WHEN t.sample_percent IS NULL THEN ''
                     ELSE format(', from a %s%% sample', round(t.sample_percent::numeric, 2)) END
       END AS detail,
       t.sample_percent, series.measured_at, t.ran_at AS last_run_at
FROM epicenter_internal.observer o
JOIN epicenter_internal.observer_target t ON t.observer_id = o.id
JOIN epicenter_internal.observer_rule r ON r.observer_id = o.id,
LATERAL (SELECT count(*) AS checks, min(severity) AS severity,  -- "critical" sorts first
                (array_agg(message ORDER BY severity, column_name))[1] AS message
         FROM epicenter_internal.observer_check
         WHERE target_id = t.id AND rule_id = r.id AND severity IS NOT NULL) firing,
LATERAL (SELECT count(*) AS total, count(*) FILTER (WHERE NOT learning) AS judged, min(message) AS message,
                max(measured_at) AS measured_at
         FROM epicenter_internal.observer_series WHERE target_id = t.id AND rule_id = r.id) series,
-- A schema is read from the catalog, so it can be judged though the scan failed.
LATERAL (SELECT t.error IS NOT NULL AND NOT (r.kind = 'schema_drift' AND firing.checks > 0) AS failed) run;
COMMENT ON VIEW epicenter.observer_status IS 'Each rule on each asset: learning, passing, firing or error, and why.';

CREATE VIEW epicenter.observer_metrics AS
SELECT o.name AS observer, t.asset, r.name AS rule, s.metric, nullif(s.column_name, '') AS column_name,
       CASE WHEN s.learning THEN 'learning' WHEN s.severity IS NULL THEN 'passing' ELSE 'firing' END AS status,
       s.severity, s.value, s.expected, s.low, s.high, s.confidence, s.measured_at, s.message AS detail
FROM epicenter_internal.observer_series s
JOIN epicenter_internal.observer_target t ON t.id = s.target_id
JOIN epicenter_internal.observer_rule r ON r.id = s.rule_id
JOIN epicenter_internal.observer o ON o.id = t.observer_id
WHERE s.metric <> 'schema';
COMMENT ON VIEW epicenter.observer_metrics IS 'The latest finding on each metric of each table and column.';

GRANT SELECT ON epicenter.observers, epicenter.observer_rules, epicenter.observer_status, epicenter.observer_metrics
    TO epicenter_reader;

CREATE VIEW epicenter_internal.health_observers (item, ok, detail) AS
SELECT 'observers', count(*) FILTER (WHERE t.error IS NOT NULL OR late) = 0,
       format('%s observed, %s in error, %s overdue', count(*), count(t.error), count(*) FILTER (WHERE late))
FROM epicenter_internal.observer_schedule s
JOIN epicenter_internal.observer_target t ON t.id = s.target_id,
LATERAL (SELECT coalesce(t.ran_at, t.added_at) + 2 * s.every + interval '10 minutes' < now() AS late) run
HAVING count(*) > 0;

CREATE FUNCTION epicenter_internal.run_target(id int) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_run_target';

CREATE FUNCTION epicenter.run_observer(name text) RETURNS SETOF epicenter.observer_status
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    o epicenter_internal.observer := epicenter_internal.lock_observer(name, to_change => false);
    target int;
BEGIN
    FOREACH target IN ARRAY epicenter_internal.targets_of(o.id) LOOP
        PERFORM epicenter_internal.run_target(target);
    END LOOP;
    RETURN QUERY SELECT * FROM epicenter.observer_status s WHERE s.observer = o.name ORDER BY s.asset, s.rule;
END $$;
COMMENT ON FUNCTION epicenter.run_observer IS 'Runs an observer now, and returns the status of its rules.';

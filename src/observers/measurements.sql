CREATE VIEW epicenter.measurements WITH (security_barrier) AS
SELECT asset, metric, nullif(column_name, '') AS column_name, value, measured_at, details, source, sample_percent
FROM epicenter_internal.measurement
WHERE visible_to IS NULL
   OR visible_to IN (SELECT rolname FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(oid, 'USAGE'));
ALTER VIEW epicenter.measurements ALTER measured_at SET DEFAULT statement_timestamp();
COMMENT ON VIEW epicenter.measurements IS
    'What observers judge. Profile runs write here; insert rows for tables that live elsewhere.';
GRANT SELECT ON epicenter.measurements TO epicenter_reader;
GRANT INSERT (asset, metric, column_name, value, measured_at, details, source)
    ON epicenter.measurements TO epicenter_reporter;
GRANT UPDATE (value, measured_at), DELETE ON epicenter.measurements TO epicenter_admin;

CREATE FUNCTION epicenter_internal.report_measurement() RETURNS trigger
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_report_measurement';
CREATE TRIGGER report INSTEAD OF INSERT ON epicenter.measurements
FOR EACH ROW EXECUTE FUNCTION epicenter_internal.report_measurement();

-- When a person corrects history, what was learned from it is learned again.
CREATE FUNCTION epicenter_internal.forget_measurements() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF current_setting('epicenter_internal.pruning', true) IS DISTINCT FROM 'on' THEN
        DELETE FROM epicenter_internal.observer_series s
        USING (SELECT DISTINCT asset_key, metric, column_name FROM changed) c
        WHERE s.metric = c.metric AND s.column_name = c.column_name AND c.asset_key = ANY (s.asset_keys);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER forget_updated AFTER UPDATE ON epicenter_internal.measurement
REFERENCING OLD TABLE AS changed EXECUTE FUNCTION epicenter_internal.forget_measurements();
CREATE TRIGGER forget_deleted AFTER DELETE ON epicenter_internal.measurement
REFERENCING OLD TABLE AS changed EXECUTE FUNCTION epicenter_internal.forget_measurements();

-- A target's rows: its own profiles, and reported ones. A row with a source, such as an import's, may count
-- something else, so it is not mixed with profiles.
CREATE FUNCTION epicenter_internal.measurements_of(target_id int, asset_key text, profiled boolean)
RETURNS SETOF epicenter_internal.measurement
LANGUAGE sql STABLE AS $$
    SELECT * FROM epicenter_internal.measurement m
    WHERE m.asset_key = $2 AND coalesce(m.target_id = $1, m.source IS NULL OR NOT $3)
$$;

-- Removes the profiles that a run has just replaced with newer ones.
CREATE FUNCTION epicenter_internal.trim_profiles(
    target_id int, asset text, metrics text[], columns text[], cutoff timestamptz)
RETURNS void LANGUAGE sql SET epicenter_internal.pruning = on SET enable_seqscan = off AS $$
    DELETE FROM epicenter_internal.measurement
    WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM unnest($3, $4) s (metric, column_name), LATERAL (
            SELECT m.ctid FROM epicenter_internal.measurement m
            WHERE m.asset_key = epicenter_internal.measurement_key($2) AND m.metric = s.metric
              AND m.column_name = s.column_name AND m.measured_at < $5 AND m.target_id = $1
            ORDER BY m.measured_at LIMIT 100) old))
$$;

-- A table's latest schema stays, since it may be reported only when it changes.
CREATE FUNCTION epicenter_internal.prune_observers(cutoff timestamptz, batch int) RETURNS int
LANGUAGE sql SET epicenter_internal.pruning = on AS $$
    WITH removed AS (
        DELETE FROM epicenter_internal.measurement
        WHERE ctid = ANY (ARRAY(
            SELECT m.ctid FROM epicenter_internal.measurement m
            WHERE m.measured_at < $1 AND (m.metric <> 'schema' OR EXISTS (
                SELECT FROM epicenter_internal.measurement later
                WHERE later.asset_key = m.asset_key AND later.metric = 'schema' AND later.column_name = ''
                  AND later.measured_at > m.measured_at AND later.target_id IS NOT DISTINCT FROM m.target_id
                  AND (later.details <> 'null' OR m.details = 'null')))
            ORDER BY m.measured_at LIMIT $2))
        RETURNING 1),
    unlinked AS (
        DELETE FROM epicenter_internal.observer_alert
        WHERE alert_id IN (SELECT r.alert_id FROM epicenter_internal.observer_alert r
                           WHERE r.measured_at < $1
                             AND NOT EXISTS (SELECT FROM epicenter.alerts a WHERE a.id = r.alert_id)
                           LIMIT $2)
        RETURNING 1)
    SELECT count(*)::int FROM (TABLE removed UNION ALL TABLE unlinked) gone
$$;

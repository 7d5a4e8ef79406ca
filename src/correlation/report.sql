CREATE FUNCTION epicenter_internal.correlate_alerts() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_correlate_alerts';
CREATE TRIGGER correlate AFTER INSERT ON epicenter.alerts REFERENCING NEW TABLE AS new_alerts
EXECUTE FUNCTION epicenter_internal.correlate_alerts();

-- For an alert that has not been settled.
CREATE FUNCTION epicenter_internal.incident_of_alert(alert_id bigint) RETURNS bigint
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_incident_of_alert';

CREATE FUNCTION epicenter.raise_alert(
    asset text, kind text DEFAULT NULL, severity text DEFAULT 'warning', message text DEFAULT NULL,
    monitor text DEFAULT NULL, column_name text DEFAULT NULL, confidence double precision DEFAULT NULL,
    details jsonb DEFAULT NULL, occurred_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL,
    source text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alert_id bigint;
BEGIN
    INSERT INTO epicenter.alerts (asset, kind, severity, message, monitor, column_name, confidence, details,
                                  occurred_at, expires_at, source)
    VALUES (asset, kind, severity, message, monitor, column_name, confidence, details, occurred_at, expires_at,
            source)
    RETURNING id INTO alert_id;
    RETURN epicenter_internal.incident_of_alert(alert_id);
END $$;
COMMENT ON FUNCTION epicenter.raise_alert IS 'Inserts a firing alert and returns its incident''s id.';

CREATE FUNCTION epicenter.clear_alert(asset text, monitor text DEFAULT NULL, column_name text DEFAULT NULL,
                                      message text DEFAULT NULL) RETURNS integer
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_clear_alert';
COMMENT ON FUNCTION epicenter.clear_alert IS
    'Clears a check, or all of an asset''s, and returns how many were firing.';

GRANT EXECUTE ON FUNCTION epicenter.raise_alert, epicenter.clear_alert TO epicenter_reporter;


-- It has no index but its key, to keep inserts cheap: incidents reach their alerts by id.
CREATE TABLE epicenter.alerts (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    asset       text NOT NULL,
    monitor     text,
    column_name text,
    kind        text,
    status      text NOT NULL DEFAULT 'firing',
    severity    text NOT NULL DEFAULT 'warning',
    confidence  double precision,
    message     text,
    details     jsonb,
    -- With now() alone, an alert from a long transaction would count as older than a pass that came before it.
    occurred_at timestamptz NOT NULL DEFAULT greatest(now(), statement_timestamp()),
    expires_at  timestamptz,
    source      text,
    received_at timestamptz NOT NULL DEFAULT now());
COMMENT ON TABLE epicenter.alerts IS
    'An append-only log of checks firing and clearing. Only asset is required.';

GRANT SELECT ON epicenter.alerts TO epicenter_reader;
GRANT INSERT (asset, monitor, column_name, kind, status, severity, confidence, message, details, occurred_at,
              expires_at, source)
    ON epicenter.alerts TO epicenter_reporter;

CREATE FUNCTION epicenter_internal.admit_alert() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_admit_alert';
CREATE TRIGGER admit BEFORE INSERT ON epicenter.alerts
FOR EACH ROW EXECUTE FUNCTION epicenter_internal.admit_alert();

CREATE FUNCTION epicenter_internal.refuse_alert_update() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE feature_not_supported USING
        MESSAGE = 'alerts cannot be updated',
        HINT = 'To end one, insert a row with status ''cleared'', or call epicenter.clear_alert().';
END $$;
CREATE TRIGGER refuse_update BEFORE UPDATE ON epicenter.alerts
EXECUTE FUNCTION epicenter_internal.refuse_alert_update();


CREATE VIEW epicenter_internal.report_deadline AS
SELECT e.source, e.every, e.silent_after, e.alerts_seen, heard.at AS heard_at, heard.reported_at,
       heard.at + e.every AS deadline,
       -- A silent source is looked at each minute, since alerts inserted directly wake nobody on its behalf.
       CASE WHEN e.silent_after IS NULL THEN heard.at + e.every
            WHEN heard.at > e.silent_after THEN heard.at
            ELSE e.checked_at + interval '1 minute' END AS check_at
FROM epicenter_internal.expected_report e
LEFT JOIN epicenter_internal.import_source s USING (source),
LATERAL (SELECT coalesce(greatest(s.last_report_at, e.last_alert_at), e.expected_from) AS at,
                greatest(s.last_report_at, e.last_alert_at) AS reported_at) heard;

CREATE FUNCTION epicenter_internal.tell_silence(source text, status text, message text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO epicenter.alerts (asset, monitor, kind, severity, status, message)
    VALUES ('source:' || tell_silence.source, 'expect_report', 'freshness', 'critical',
            tell_silence.status, tell_silence.message);
END $$;

-- Fires for each source that is overdue, and clears for each that has reported since.
CREATE FUNCTION epicenter_internal.check_silence(as_of timestamptz, only_source text = NULL) RETURNS void
LANGUAGE plpgsql SET IntervalStyle = postgres SET DateStyle = ISO SET TimeZone = UTC AS $$
DECLARE
    due text;
    report epicenter_internal.report_deadline;
BEGIN
    FOR due IN
        SELECT e.source FROM epicenter_internal.expected_report e
        WHERE e.source IN (SELECT d.source FROM epicenter_internal.report_deadline d
                           WHERE d.deadline <= as_of OR d.silent_after IS NOT NULL)
          AND e.source = coalesce(only_source, e.source)
        ORDER BY e.source FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        UPDATE epicenter_internal.expected_report e
        SET last_alert_at = greatest(e.last_alert_at, (SELECT a.received_at FROM epicenter.alerts a
                                                       WHERE a.id > e.alerts_seen AND a.source = e.source
                                                       ORDER BY a.id DESC LIMIT 1)),
            alerts_seen = coalesce((SELECT max(a.id) FROM epicenter.alerts a), e.alerts_seen),
            checked_at = clock_timestamp()
        WHERE e.source = due;
        SELECT * INTO report FROM epicenter_internal.report_deadline d WHERE d.source = due;

        IF report.heard_at > report.silent_after THEN
            UPDATE epicenter_internal.expected_report SET silent_after = NULL WHERE source = due;
            PERFORM epicenter_internal.tell_silence(due, 'cleared', format('%s is no longer overdue.', due));
        ELSIF report.silent_after IS NULL AND report.deadline <= as_of THEN
            UPDATE epicenter_internal.expected_report SET silent_after = report.heard_at WHERE source = due;
            PERFORM epicenter_internal.tell_silence(due, 'firing', format(
                '%s should report every %s, and has %s.', due, report.every,
                coalesce('not since ' || to_char(report.reported_at, 'YYYY-MM-DD HH24:MI "UTC"'), 'never done so')));
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION epicenter.expect_report(source text, every interval) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET IntervalStyle = postgres
AS 'MODULE_PATHNAME', 'epicenter_expect_report';
COMMENT ON FUNCTION epicenter.expect_report IS
    'Raises an alert whenever a source has been silent for longer than this. NULL stops expecting it.';
GRANT EXECUTE ON FUNCTION epicenter.expect_report TO epicenter_importer;

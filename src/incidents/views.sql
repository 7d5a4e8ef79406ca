CREATE VIEW epicenter.incidents AS
SELECT i.id, i.status, i.root_asset, i.root_kind, i.root_inferred, i.severity, i.title,
       coalesce(m.body, i.description) AS description,
       coalesce(i.assignee, a.owner,
                CASE WHEN a.id IS NULL THEN epicenter_internal.owner_of(i.root_asset) END) AS owner,
       i.alert_count, i.failing_assets, i.downstream_count, i.impact_score, i.opened_at, i.last_alert_at,
       i.acknowledged_at, i.resolved_at, i.resolution, i.merged_into,
       i.snoozed_until, i.evidence,
       CASE WHEN m.body IS NULL THEN 'template' ELSE 'model' END AS description_source
FROM epicenter_internal.live_incident i
LEFT JOIN epicenter_internal.asset a ON a.name = i.root_asset
LEFT JOIN epicenter_internal.model_description m ON m.incident_id = i.id AND m.root_asset = i.root_asset;
COMMENT ON VIEW epicenter.incidents IS 'Every incident: a root cause and the failures that it explains.';

CREATE VIEW epicenter.open_incidents AS
SELECT * FROM epicenter.incidents
WHERE resolved_at IS NULL
ORDER BY failing_assets = 0, array_position(ARRAY['critical', 'warning', 'info'], severity), impact_score DESC,
         downstream_count DESC, id;
COMMENT ON VIEW epicenter.open_incidents IS 'The incidents that are not resolved or merged, worst first.';

CREATE VIEW epicenter.incident_members AS
SELECT f.incident_id, f.asset, f.monitor, f.kind, f.column_name, f.is_root, f.firing, f.hops, f.first_seen,
       f.last_seen, f.occurrences, f.severity, f.cleared_at,
       (SELECT a.message FROM epicenter.alerts a WHERE a.id = f.last_alert_id) AS message
FROM epicenter_internal.live_failure f
WHERE NOT f.inferred;
COMMENT ON VIEW epicenter.incident_members IS 'A row for each failure of each incident, the root''s too.';

CREATE VIEW epicenter.incident_alerts AS
SELECT l.incident_id, a.*
FROM epicenter_internal.live_alert_link l, unnest(l.alert_ids) linked (id)
JOIN epicenter.alerts a USING (id);
COMMENT ON VIEW epicenter.incident_alerts IS 'The alerts linked to each incident: those that fired, and their clears.';

CREATE FUNCTION epicenter_internal.impact_of(incident_id bigint, root_asset text)
RETURNS TABLE (asset text, hops integer, owner text, failing boolean, member boolean, asset_type text)
LANGUAGE c STABLE ROWS 50 AS 'MODULE_PATHNAME', 'epicenter_impact_of';

CREATE VIEW epicenter.incident_impact AS
SELECT i.id AS incident_id, reached.*
FROM epicenter_internal.live_incident i, epicenter_internal.impact_of(i.id, i.root_asset) reached
WHERE i.merged_into IS NULL;
COMMENT ON VIEW epicenter.incident_impact IS 'The blast radius of each incident, by the present lineage.';

CREATE VIEW epicenter.incident_activity AS
SELECT incident_id, at, actor, action, detail FROM epicenter_internal.live_activity;
COMMENT ON VIEW epicenter.incident_activity IS 'What has happened to each incident, and who did it.';

CREATE VIEW epicenter.known_errors AS
SELECT CASE WHEN c.placed THEN c.asset ELSE coalesce(f.asset, c.asset) END AS asset, c.monitor, c.column_name, c.kind,
       f.incident_id,
       (SELECT max(a.actor) FROM epicenter_internal.activity a
        WHERE a.incident_id = f.incident_id AND a.action = 'resolved') AS resolved_by,
       c.resolved_at, c.known_error_until AS until
FROM epicenter_internal.live_check_state c
LEFT JOIN epicenter_internal.failure f ON f.id = c.last_failure_id
WHERE c.known_error_until > now();
COMMENT ON VIEW epicenter.known_errors IS 'The checks that open nothing, because someone resolved them as known errors.';

GRANT EXECUTE ON FUNCTION epicenter_internal.impact_of, epicenter_internal.owner_of TO epicenter_reader;
GRANT SELECT ON epicenter.incidents, epicenter.open_incidents, epicenter.incident_members,
    epicenter.incident_alerts, epicenter.incident_impact, epicenter.incident_activity, epicenter.known_errors
TO epicenter_reader;

CREATE FUNCTION epicenter_internal.alerted_name(name text) RETURNS text
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_alerted_name';

-- The incident that an id stands for now, following merges. An error if there is none.
CREATE FUNCTION epicenter_internal.require_incident(id bigint) RETURNS bigint
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'epicenter_require_incident';


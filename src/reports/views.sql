-- A sub-select of this runs once a query, which tells the next two functions when their findings are stale.
CREATE FUNCTION epicenter_internal.next_query_number() RETURNS bigint
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'epicenter_next_query_number';
CREATE FUNCTION epicenter_internal.status_of(asset text, query bigint) RETURNS text
LANGUAGE c STABLE COST 5 AS 'MODULE_PATHNAME', 'epicenter_status_of';
CREATE FUNCTION epicenter_internal.incident_over(asset text, query bigint) RETURNS bigint
LANGUAGE c STABLE COST 5 AS 'MODULE_PATHNAME', 'epicenter_incident_over';
CREATE FUNCTION epicenter_internal.failing_unplaced() RETURNS TABLE (asset text, incident_id bigint)
LANGUAGE c STABLE ROWS 10 AS 'MODULE_PATHNAME', 'epicenter_failing_unplaced';
GRANT EXECUTE ON FUNCTION epicenter_internal.next_query_number, epicenter_internal.status_of,
    epicenter_internal.incident_over, epicenter_internal.failing_unplaced TO epicenter_reader;

CREATE VIEW epicenter.asset_status AS
WITH query AS MATERIALIZED (SELECT epicenter_internal.next_query_number())
SELECT name AS asset,
       CASE WHEN incident_id IS NULL THEN epicenter_internal.status_of(name, (TABLE query)) ELSE 'failing' END AS status,
       coalesce(incident_id, epicenter_internal.incident_over(name, (TABLE query))) AS incident_id
FROM (SELECT name, NULL::bigint AS incident_id FROM epicenter_internal.asset
      UNION ALL
      SELECT * FROM epicenter_internal.failing_unplaced()) every_name;
COMMENT ON VIEW epicenter.asset_status IS 'Whether each asset is failing, suspect, healthy or unmonitored.';

CREATE VIEW epicenter.check_stats AS
SELECT asset, monitor, min(column_name) AS column_name, (array_agg(kind ORDER BY last_seen DESC NULLS LAST))[1] AS kind,
       count(DISTINCT incident_id) AS incidents,
       count(*) FILTER (WHERE is_root) AS times_root,
       coalesce(sum(occurrences), 0)::bigint AS alerts,
       coalesce(sum(pages), 0)::bigint AS pages,
       count(*) FILTER (WHERE resolution = 'false_positive') AS false_positives,
       date_trunc('second', avg(acknowledged_at - opened_at)) AS time_to_acknowledge,
       date_trunc('second', avg(resolved_at - opened_at)) AS time_to_resolve,
       max(last_seen) AS last_failed_at
FROM (
    SELECT f.asset, f.monitor, f.column_name, f.kind, f.incident_id, f.is_root, f.occurrences, f.last_seen,
           i.resolution, i.opened_at, i.acknowledged_at, i.resolved_at,
           -- A page is counted once, against the check at the root, or the first reported below a suspected one.
           CASE WHEN f.id = i.root_failure_id OR i.root_inferred AND NOT EXISTS (
               SELECT FROM epicenter_internal.failure m
               WHERE m.incident_id = i.id AND m.id < f.id AND NOT m.inferred OFFSET 0) THEN (
               SELECT count(*) FROM epicenter_internal.page p
               WHERE p.incident_id = ANY (i.id || ARRAY(
                   SELECT id FROM epicenter_internal.incident WHERE merged_into = i.id)))
           END AS pages
    FROM epicenter_internal.live_failure f
    -- An incident is settled before anyone is paged for it or acts on it.
    LEFT JOIN epicenter_internal.incident i ON i.id = f.incident_id
    WHERE NOT f.inferred
    UNION ALL
    SELECT asset, monitor, column_name, kind, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    FROM epicenter_internal.live_check_state WHERE placed) history
GROUP BY asset, monitor, lower(column_name);
COMMENT ON VIEW epicenter.check_stats IS 'For each check: its incidents, pages, false positives and response times.';

GRANT SELECT ON epicenter.asset_status, epicenter.check_stats TO epicenter_reader;

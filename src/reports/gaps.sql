-- Names that lineage could not place when they were last reported. It may know some of them by now.
CREATE VIEW epicenter_internal.unplaced_name AS
SELECT (array_agg(asset ORDER BY folded, reported_at DESC))[1] AS name, max(reported_at) AS reported_at
FROM (SELECT asset, last_seen AS reported_at, false AS folded FROM epicenter_internal.live_failure
      WHERE NOT placed AND NOT inferred AND (open OR last_seen > now() - interval '30 days')
      UNION ALL
      SELECT asset, passed_at, true FROM epicenter_internal.live_check_state
      WHERE NOT placed AND passed_at > now() - interval '30 days') reports
GROUP BY lower(asset);

CREATE FUNCTION epicenter_internal.misplaced_names() RETURNS TABLE (problem text, asset text, detail text)
LANGUAGE c STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_misplaced_names';
CREATE FUNCTION epicenter_internal.depth_splits() RETURNS TABLE (asset text, detail text)
LANGUAGE c STABLE ROWS 10 AS 'MODULE_PATHNAME', 'epicenter_depth_splits';
CREATE FUNCTION epicenter_internal.far_reaching_assets() RETURNS TABLE (asset text, reach bigint, owned boolean, feeds text)
LANGUAGE c STABLE ROWS 1000 AS 'MODULE_PATHNAME', 'epicenter_far_reaching_assets';

CREATE VIEW epicenter.lineage_gaps AS
WITH far_reaching AS (SELECT * FROM epicenter_internal.far_reaching_assets())
SELECT problem, asset, detail
FROM (
    SELECT 1 AS rank, 0::bigint AS reach, * FROM epicenter_internal.misplaced_names()
    UNION ALL
    SELECT 2, 0, 'stale_source', source,
           format('The lineage of source %s was last refreshed %s days ago.', source,
                  extract(day FROM now() - max(refreshed_at)))
    FROM epicenter_internal.origin o
    -- Nobody expects edges that were inserted by hand to be inserted again.
    WHERE imported
      AND (EXISTS (SELECT FROM epicenter_internal.edge WHERE origin_id = o.id OFFSET 0)
           OR EXISTS (SELECT FROM epicenter_internal.asset_claim WHERE origin_id = o.id OFFSET 0))
    GROUP BY source HAVING max(refreshed_at) < now() - interval '7 days'
    UNION ALL
    SELECT 3, 0, 'split_by_max_depth', * FROM epicenter_internal.depth_splits()
    UNION ALL
    SELECT 4, reach, 'no_check', asset, feeds || ', and no check has reported on it.'
    FROM far_reaching r
    WHERE NOT EXISTS (SELECT FROM epicenter_internal.live_check_state c WHERE c.asset = r.asset)
      AND NOT EXISTS (SELECT FROM epicenter_internal.live_failure f WHERE f.asset = r.asset AND f.open AND NOT f.inferred)
    UNION ALL
    SELECT 5, reach, 'no_owner', asset, feeds || ', and has no owner to page.' FROM far_reaching WHERE NOT owned) gaps
ORDER BY rank, reach DESC, problem, asset;
COMMENT ON VIEW epicenter.lineage_gaps IS 'Where lineage, checks or owners are missing or out of date, worst first.';

GRANT EXECUTE ON FUNCTION epicenter_internal.misplaced_names, epicenter_internal.depth_splits,
    epicenter_internal.far_reaching_assets TO epicenter_reader;
GRANT SELECT ON epicenter.lineage_gaps TO epicenter_reader;

-- Reports are volatile, so that summary(raise_alert(...)) sees the new incident.

CREATE FUNCTION epicenter.summary(id bigint) RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_summary';
COMMENT ON FUNCTION epicenter.summary IS 'An incident in one message: root cause, blast radius, affected assets, status.';

CREATE FUNCTION epicenter.draw(id bigint, format text DEFAULT 'tree', max_assets int DEFAULT 40) RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_draw';
COMMENT ON FUNCTION epicenter.draw IS 'An incident and its blast radius as a tree, or in Mermaid or DOT.';

CREATE FUNCTION epicenter.why(asset text, max_listed int DEFAULT 20) RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_why';
COMMENT ON FUNCTION epicenter.why IS 'Why each open failure of an asset is in its incident, and not in another.';

CREATE FUNCTION epicenter.assert_upstream_healthy(asset text, min_severity text DEFAULT 'critical') RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_assert_upstream_healthy';
COMMENT ON FUNCTION epicenter.assert_upstream_healthy IS
    'Raises error 55000, naming the incident, if something upstream of an asset is firing.';

CREATE FUNCTION epicenter_internal.rebuild_order(id bigint) RETURNS TABLE (step int, asset text, state text)
LANGUAGE c STABLE ROWS 50 AS 'MODULE_PATHNAME', 'epicenter_rebuild_order';

-- From a dbt unique id among the asset's aliases. What dbt builds comes before what it only reads.
CREATE FUNCTION epicenter_internal.dbt_selector(asset epicenter_internal.asset) RETURNS text
LANGUAGE sql STABLE
RETURN CASE
    WHEN asset.imported AND asset.name LIKE 'connector.%' THEN 'source:' || substr(asset.name, 11) || '+'
    WHEN asset.imported THEN (
        SELECT CASE part[1] WHEN 'source' THEN 'source:' ELSE '' END || part[2] || '+'
        FROM epicenter_internal.other_name n,
             regexp_match(n.name, '(?:^|:)(model|seed|snapshot|source)\.[^.]+\.(.+)$') part
        WHERE n.asset_id = asset.id AND n.rule = 1 AND part IS NOT NULL
        ORDER BY part[1] = 'source', n.name LIMIT 1)
END;

CREATE FUNCTION epicenter.recovery_plan(id bigint)
RETURNS TABLE (step int, asset text, asset_type text, owner text, state text, dbt_selector text)
LANGUAGE sql ROWS 50 SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
    SELECT r.step, r.asset, a.asset_type, epicenter_internal.owner_of(r.asset), r.state, a.selector
    FROM epicenter_internal.rebuild_order(recovery_plan.id) r
    LEFT JOIN LATERAL (SELECT known.asset_type, epicenter_internal.dbt_selector(known) AS selector
                       FROM epicenter_internal.asset known WHERE known.name = r.asset LIMIT 1) a ON true
    ORDER BY r.step, r.asset;
END;
COMMENT ON FUNCTION epicenter.recovery_plan IS 'The assets of an incident in the order in which to rebuild them.';

GRANT EXECUTE ON FUNCTION epicenter.summary, epicenter.draw, epicenter.why, epicenter.assert_upstream_healthy,
    epicenter.recovery_plan TO epicenter_reader;

CREATE FUNCTION epicenter.rename_asset(old_name text, new_name text, merge boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    renamed record := epicenter_internal.rename_in_lineage(old_name, new_name, merge);
BEGIN
    IF renamed.old_full_name <> renamed.new_full_name THEN
        PERFORM epicenter_internal.rename_failures(renamed.old_full_name, renamed.new_full_name);
        PERFORM epicenter_internal.rename_mutes(renamed.old_full_name, renamed.new_full_name);
    END IF;
    RETURN renamed.new_full_name;
END $$;
COMMENT ON FUNCTION epicenter.rename_asset IS 'Renames an asset, with its edges, owner, mutes and open failures.';

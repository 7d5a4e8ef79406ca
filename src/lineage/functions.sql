CREATE FUNCTION epicenter.blast_radius(asset text, max_depth int DEFAULT NULL, column_name text DEFAULT NULL)
RETURNS TABLE (asset text, hops int, asset_type text, owner text)
LANGUAGE c STABLE ROWS 100 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_blast_radius';
COMMENT ON FUNCTION epicenter.blast_radius IS 'Every asset downstream of an asset or column, nearest first.';
GRANT EXECUTE ON FUNCTION epicenter.blast_radius TO epicenter_reader;

CREATE FUNCTION epicenter.upstream(asset text, max_depth int DEFAULT NULL, column_name text DEFAULT NULL)
RETURNS TABLE (asset text, hops int, asset_type text, owner text)
LANGUAGE c STABLE ROWS 100 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_upstream';
COMMENT ON FUNCTION epicenter.upstream IS 'Every asset upstream of an asset or column, nearest first.';
GRANT EXECUTE ON FUNCTION epicenter.upstream TO epicenter_reader;

CREATE FUNCTION epicenter.lineage_path(from_asset text, to_asset text) RETURNS text[]
LANGUAGE c STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_lineage_path';
COMMENT ON FUNCTION epicenter.lineage_path IS 'A shortest path downstream from one asset to another, or NULL.';
GRANT EXECUTE ON FUNCTION epicenter.lineage_path TO epicenter_reader;

CREATE FUNCTION epicenter.set_owner(pattern text, owner text) RETURNS int
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_set_owner';
COMMENT ON FUNCTION epicenter.set_owner IS
    'Names the owner of assets that match a LIKE pattern, and returns how many do. A NULL owner removes the pattern.';

-- The full name, or NULL if the name is unknown or ambiguous.
CREATE FUNCTION epicenter_internal.resolve_asset(name text) RETURNS text
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_resolve_asset';

-- The full name, or the name that alerts use if lineage cannot place it. Otherwise an error.
CREATE FUNCTION epicenter_internal.require_asset(asset text) RETURNS text
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'epicenter_require_asset';

-- The full names that a name could mean: none if it is unknown, several if it is ambiguous.
CREATE FUNCTION epicenter_internal.asset_candidates(name text) RETURNS text[]
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_asset_candidates';

-- A name that is no asset's can still match an owner pattern.
CREATE FUNCTION epicenter_internal.owner_of(full_name text) RETURNS text
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_owner_of';

GRANT EXECUTE ON FUNCTION epicenter_internal.resolve_asset, epicenter_internal.asset_candidates,
    epicenter_internal.owner_of TO epicenter_reader;

CREATE FUNCTION epicenter_internal.rename_in_lineage(
    old_name text, new_name text, merge boolean DEFAULT false, OUT old_full_name text, OUT new_full_name text)
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_rename_in_lineage';

-- Gives one asset all that another has. Where both say something, the survivor's word stands.
CREATE FUNCTION epicenter_internal.merge_asset(loser int, survivor int) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    WITH removed AS (
        DELETE FROM epicenter_internal.edge
        WHERE upstream_id IN (loser, survivor) OR downstream_id IN (loser, survivor)
        RETURNING coalesce(nullif(upstream_id, loser), survivor) AS upstream_id,
                  coalesce(nullif(downstream_id, loser), survivor) AS downstream_id,
                  upstream_column, downstream_column, origin_id)
    INSERT INTO epicenter_internal.edge SELECT DISTINCT * FROM removed WHERE upstream_id <> downstream_id;

    INSERT INTO epicenter_internal.asset_claim
    SELECT survivor, origin_id, builds, asset_type, owner, criticality
    FROM epicenter_internal.asset_claim WHERE asset_id = loser
    ON CONFLICT DO NOTHING;

    UPDATE epicenter_internal.other_name SET asset_id = survivor WHERE asset_id = loser;

    UPDATE epicenter_internal.asset s
    SET own_type = coalesce(s.own_type, l.own_type), own_owner = coalesce(s.own_owner, l.own_owner),
        own_criticality = coalesce(s.own_criticality, l.own_criticality)
    FROM epicenter_internal.asset l WHERE s.id = survivor AND l.id = loser;
END;

-- The row triggers of these views only check and keep each row. The statement triggers write them all.
CREATE FUNCTION epicenter_internal.keep_lineage_row() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_keep_lineage_row';
CREATE FUNCTION epicenter_internal.write_lineage_rows() RETURNS trigger
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_write_lineage_rows';

CREATE VIEW epicenter.lineage AS
SELECT DISTINCT u.name AS upstream, d.name AS downstream, e.upstream_column, e.downstream_column, o.source
FROM epicenter_internal.edge e
JOIN epicenter_internal.asset u ON u.id = e.upstream_id
JOIN epicenter_internal.asset d ON d.id = e.downstream_id
JOIN epicenter_internal.origin o ON o.id = e.origin_id;
ALTER VIEW epicenter.lineage ALTER source SET DEFAULT 'manual';
COMMENT ON VIEW epicenter.lineage IS
    'Which asset reads from which. Takes INSERT, COPY, UPDATE and DELETE, and creates assets as needed.';
GRANT SELECT ON epicenter.lineage TO epicenter_reader;
GRANT INSERT ON epicenter.lineage TO epicenter_importer;
GRANT UPDATE, DELETE ON epicenter.lineage TO epicenter_admin;

CREATE TRIGGER keep_row INSTEAD OF INSERT OR UPDATE OR DELETE ON epicenter.lineage
FOR EACH ROW EXECUTE FUNCTION epicenter_internal.keep_lineage_row();
CREATE TRIGGER write_rows AFTER INSERT OR UPDATE OR DELETE ON epicenter.lineage
EXECUTE FUNCTION epicenter_internal.write_lineage_rows();

CREATE FUNCTION epicenter_internal.keep_asset_row() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_keep_asset_row';
CREATE FUNCTION epicenter_internal.write_asset_rows() RETURNS trigger
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_write_asset_rows';
CREATE FUNCTION epicenter_internal.assign_type() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_assign_type';
CREATE FUNCTION epicenter_internal.assign_owner() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_assign_owner';
CREATE FUNCTION epicenter_internal.assign_criticality() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_assign_criticality';

CREATE VIEW epicenter.assets AS
SELECT name, asset_type, owner, criticality, source FROM epicenter_internal.asset;
COMMENT ON VIEW epicenter.assets IS
    'The nodes of the lineage graph. What you set here outlasts imports; NULL gives the imported value back.';
GRANT SELECT ON epicenter.assets TO epicenter_reader;
GRANT INSERT, UPDATE, DELETE ON epicenter.assets TO epicenter_admin;

CREATE TRIGGER keep_row INSTEAD OF INSERT OR UPDATE OR DELETE ON epicenter.assets
FOR EACH ROW EXECUTE FUNCTION epicenter_internal.keep_asset_row();
-- Only a statement trigger can tell which columns an UPDATE set. These fire before write_rows, by name.
CREATE TRIGGER assign_type AFTER UPDATE OF asset_type ON epicenter.assets
EXECUTE FUNCTION epicenter_internal.assign_type();
CREATE TRIGGER assign_owner AFTER UPDATE OF owner ON epicenter.assets
EXECUTE FUNCTION epicenter_internal.assign_owner();
CREATE TRIGGER assign_criticality AFTER UPDATE OF criticality ON epicenter.assets
EXECUTE FUNCTION epicenter_internal.assign_criticality();
CREATE TRIGGER write_rows AFTER INSERT OR UPDATE OR DELETE ON epicenter.assets
EXECUTE FUNCTION epicenter_internal.write_asset_rows();

CREATE VIEW epicenter.owner_patterns AS SELECT pattern, owner FROM epicenter_internal.owner_pattern;
COMMENT ON VIEW epicenter.owner_patterns IS 'The patterns given to set_owner().';
GRANT SELECT ON epicenter.owner_patterns TO epicenter_reader;

CREATE TYPE epicenter.import_counts AS (
    format text, source text, assets int, edges int, edges_added int, edges_removed int,
    checks int, fired int, cleared int, measurements int, ignored int, note text);
COMMENT ON TYPE epicenter.import_counts IS 'What an import found and changed.';

-- Each import takes text, json or jsonb. PostgreSQL gives an untyped literal to the text one.
DO $$
DECLARE
    doc_type text;
    import record;
    signature text;
BEGIN
    FOREACH doc_type IN ARRAY ARRAY['text', 'json', 'jsonb'] LOOP
        FOR import IN SELECT * FROM (VALUES
            ('document', 'source text = NULL, force boolean = false, format text = NULL, asset_label text = NULL',
             'Recognises a document of any format that can be imported, and imports it.'),
            ('dbt_manifest', 'source text = NULL, force boolean = false',
             'Replaces a dbt project''s lineage with that of its manifest.json.'),
            ('dbt_results', 'source text = NULL, force boolean = false',
             'Fires and clears alerts from dbt''s run_results.json or sources.json.'),
            ('openlineage', 'source text = NULL',
             'Takes lineage, failures and row counts from one OpenLineage event, an array or JSON Lines.'),
            ('alertmanager', 'asset_label text = NULL, source text = NULL',
             'Fires and clears alerts from the body of an Alertmanager webhook.')) v (name, options, purpose)
        LOOP
            signature := format('epicenter.import_%s(doc %s, %s)', import.name, doc_type, import.options);
            EXECUTE format(
                'CREATE FUNCTION %s RETURNS epicenter.import_counts '
                'LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off %s AS %L, %L',
                -- A batch of events can fill tables that were tiny when its plans were made.
                signature, CASE WHEN import.name IN ('openlineage', 'document') THEN 'SET enable_seqscan = off' END,
                'MODULE_PATHNAME', 'epicenter_import_' || import.name);
            signature := regexp_replace(signature, ' = \w+', '', 'g');
            EXECUTE format('COMMENT ON FUNCTION %s IS %L', signature, import.purpose);
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO epicenter_importer', signature);
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION epicenter.import_catalog_lineage(source text = NULL) RETURNS epicenter.import_counts
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_import_catalog_lineage';
COMMENT ON FUNCTION epicenter.import_catalog_lineage IS
    'Replaces the lineage of this database''s own tables, views and partitions.';
GRANT EXECUTE ON FUNCTION epicenter.import_catalog_lineage TO epicenter_importer;

CREATE FUNCTION epicenter.remove_source(source text, scope text = NULL) RETURNS epicenter.import_counts
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_remove_source';
COMMENT ON FUNCTION epicenter.remove_source IS
    'Removes the lineage of a source, or of one project or job in it, and clears its firing checks.';

-- The columns that each column of a view is computed from. 0 stands for a whole row.
CREATE FUNCTION epicenter_internal.view_columns(definition pg_node_tree)
RETURNS TABLE (view_column int, relation bigint, relation_column int)
LANGUAGE c STABLE STRICT ROWS 20 AS 'MODULE_PATHNAME', 'epicenter_view_columns';

-- A firing check is kept however old, so that it can still be cleared.
CREATE FUNCTION epicenter_internal.prune_imports(cutoff timestamptz, batch int) RETURNS int
LANGUAGE sql
BEGIN ATOMIC
    WITH gone AS (
        DELETE FROM epicenter_internal.import_check
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM epicenter_internal.import_check
                                WHERE NOT firing AND received_at < cutoff LIMIT batch FOR UPDATE SKIP LOCKED))
        RETURNING 1)
    SELECT count(*)::int FROM gone;
END;

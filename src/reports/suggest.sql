CREATE FUNCTION epicenter_internal.missing_edges()
RETURNS TABLE (upstream text, downstream text, evidence text, times_together bigint)
LANGUAGE c STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
AS 'MODULE_PATHNAME', 'epicenter_missing_edges';

CREATE VIEW epicenter.suggested_edges AS SELECT * FROM epicenter_internal.missing_edges();
COMMENT ON VIEW epicenter.suggested_edges IS 'Unconnected assets that keep failing together, in the likely direction.';

GRANT EXECUTE ON FUNCTION epicenter_internal.missing_edges TO epicenter_reader;
GRANT SELECT ON epicenter.suggested_edges TO epicenter_reader;

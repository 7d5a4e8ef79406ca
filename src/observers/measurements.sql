CREATE VIEW epicenter.measurements WITH (security_barrier) AS
SELECT asset, metric, nullif(column_name, '') AS column_name, value, measured_at, details, source, sample_percent
FROM epicenter_internal.measurement
WHERE visible_to IS NULL
   OR visible_to IN (SELECT rolname FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(oid, 'USAGE'));
ALTER VIEW epicenter.measurements ALTER measured_at SET DEFAULT statement_timestamp();
COMMENT ON VIEW epicenter.measurements IS
    'What observers judge. Profile runs write here; insert rows for tables that live elsewhere.';
GRANT SELECT ON epicenter.measurements TO epicenter_reader;
GRANT INSERT (asset, metric, column_name, value, measured_at, details, source)
    ON epicenter.measurements TO epicenter_reporter;
GRANT UPDATE (value, measured_at), DELETE ON epicenter.measurements TO epicenter_admin;

CREATE FUNCTION epicenter_internal.report_measurement() RETURNS trigger
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_report_measurement';
CREATE TRIGGER report INSTEAD OF INSERT ON epicenter.measurements
FOR EACH ROW EXECUTE FUNCTION epicenter_internal.report_measurement();

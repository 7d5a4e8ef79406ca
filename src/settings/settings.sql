CREATE FUNCTION epicenter.configure(name text, value text) RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET IntervalStyle = postgres
AS 'MODULE_PATHNAME', 'epicenter_configure';
COMMENT ON FUNCTION epicenter.configure(text, text) IS
    'Changes a setting and returns its value. ''off'' lifts a limit; NULL restores the default.';

CREATE FUNCTION epicenter.configure(name text, value numeric) RETURNS text
LANGUAGE sql RETURN epicenter.configure(name, value::text);
COMMENT ON FUNCTION epicenter.configure(text, numeric) IS 'Changes a setting to a number.';

CREATE FUNCTION epicenter.configure(name text, value boolean) RETURNS text
LANGUAGE sql RETURN epicenter.configure(name, CASE WHEN value THEN 'on' WHEN NOT value THEN 'off' END);
COMMENT ON FUNCTION epicenter.configure(text, boolean) IS 'Switches a setting on or off.';

CREATE FUNCTION epicenter.configure(name text, value interval) RETURNS text
LANGUAGE sql SET IntervalStyle = postgres RETURN epicenter.configure(name, value::text);
COMMENT ON FUNCTION epicenter.configure(text, interval) IS 'Changes a setting to a length of time.';

-- NULL for a limit that is off.
CREATE FUNCTION epicenter_internal.setting(name text) RETURNS text
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'epicenter_setting';
GRANT EXECUTE ON FUNCTION epicenter_internal.setting TO epicenter_reader;

CREATE FUNCTION epicenter_internal.list_settings()
RETURNS TABLE (name text, value text, default_value text, allowed text, description text)
LANGUAGE c STABLE ROWS 20 AS 'MODULE_PATHNAME', 'epicenter_list_settings';
GRANT EXECUTE ON FUNCTION epicenter_internal.list_settings TO epicenter_reader;

CREATE VIEW epicenter.settings AS SELECT * FROM epicenter_internal.list_settings();
COMMENT ON VIEW epicenter.settings IS 'Every setting of this database. Change one with configure().';
GRANT SELECT ON epicenter.settings TO epicenter_reader;


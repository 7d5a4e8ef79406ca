CREATE FUNCTION epicenter.allow_grouping(cause text, effect text, reach text DEFAULT 'both',
                                         by_column boolean DEFAULT false) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_allow_grouping';
COMMENT ON FUNCTION epicenter.allow_grouping IS 'Lets one kind of failure explain another. ''*'' is any kind.';

CREATE FUNCTION epicenter.forbid_grouping(cause text, effect text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_forbid_grouping';
COMMENT ON FUNCTION epicenter.forbid_grouping IS 'Stops one kind of failure from explaining another.';

CREATE FUNCTION epicenter.reset_grouping(cause text, effect text) RETURNS boolean
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_reset_grouping';
COMMENT ON FUNCTION epicenter.reset_grouping IS
    'Removes your own rule for a pair of kinds, and says whether there was one.';

CREATE FUNCTION epicenter_internal.list_grouping_rules()
RETURNS TABLE (cause text, effect text, reach text, by_column boolean, preset text)
LANGUAGE c STABLE ROWS 60 AS 'MODULE_PATHNAME', 'epicenter_list_grouping_rules';
GRANT EXECUTE ON FUNCTION epicenter_internal.list_grouping_rules TO epicenter_reader;

CREATE VIEW epicenter.grouping_rules AS SELECT * FROM epicenter_internal.list_grouping_rules();
COMMENT ON VIEW epicenter.grouping_rules IS 'The rules in force on which kind of failure can explain which.';

CREATE VIEW epicenter.grouping_overrides AS
SELECT cause, effect, reach <> 'none' AS allowed, nullif(reach, 'none') AS reach, by_column
FROM epicenter_internal.grouping_override;
COMMENT ON VIEW epicenter.grouping_overrides IS 'What allow_grouping() and forbid_grouping() have changed.';

GRANT SELECT ON epicenter.grouping_rules, epicenter.grouping_overrides TO epicenter_reader;


CREATE FUNCTION epicenter.sweep(as_of timestamptz DEFAULT now()) RETURNS integer
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_sweep';
COMMENT ON FUNCTION epicenter.sweep IS
    'Settles, infers causes and resolves what is over. Returns how many incidents it resolved.';

CREATE FUNCTION epicenter.acknowledge(id bigint) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_acknowledge';
COMMENT ON FUNCTION epicenter.acknowledge IS 'Says that someone is on an incident.';

CREATE FUNCTION epicenter.assign(id bigint, owner text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_assign';
COMMENT ON FUNCTION epicenter.assign IS 'Gives an incident to an owner. NULL gives it back to the root''s.';

CREATE FUNCTION epicenter.comment(id bigint, body text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_comment';
COMMENT ON FUNCTION epicenter.comment IS 'Adds a comment to an incident''s activity.';

CREATE FUNCTION epicenter.snooze(id bigint, duration interval) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_snooze';
COMMENT ON FUNCTION epicenter.snooze IS 'Holds an incident''s messages and its auto-resolve for a while.';

CREATE FUNCTION epicenter.resolve(id bigint, resolution text DEFAULT 'fixed') RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_resolve';
COMMENT ON FUNCTION epicenter.resolve IS
    'Ends an incident as fixed, expected, false_positive, known_error or duplicate.';

CREATE FUNCTION epicenter.merge_incidents(id bigint, into_id bigint) RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_merge_incidents';
COMMENT ON FUNCTION epicenter.merge_incidents IS
    'Merges one incident into another for good, and returns the survivor.';

CREATE FUNCTION epicenter.split_incident(id bigint, asset text) RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_split_incident';
COMMENT ON FUNCTION epicenter.split_incident IS
    'Gives an asset''s failures an incident of their own, and returns it.';

GRANT EXECUTE ON FUNCTION epicenter.acknowledge, epicenter.assign, epicenter.comment, epicenter.snooze,
    epicenter.resolve, epicenter.merge_incidents, epicenter.split_incident TO epicenter_responder;

-- Call it after the asset has been renamed in lineage.
CREATE FUNCTION epicenter_internal.rename_failures(old_name text, new_name text) RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_rename_failures';


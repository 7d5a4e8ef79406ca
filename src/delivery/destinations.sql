CREATE FUNCTION epicenter.add_destination(name text, type text, options jsonb DEFAULT '{}') RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_add_destination';
COMMENT ON FUNCTION epicenter.add_destination IS
    'Adds a slack, pagerduty, webhook or notify destination. Returns the secret, if it made one.';

CREATE FUNCTION epicenter.alter_destination(name text, options jsonb) RETURNS text
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_alter_destination';
COMMENT ON FUNCTION epicenter.alter_destination IS
    'Changes the options given, removes those given as null, and retries what the destination failed to take.';

CREATE FUNCTION epicenter.retry_destination(name text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_retry_destination';
COMMENT ON FUNCTION epicenter.retry_destination IS
    'Tries a destination again now, with the failed messages that still matter.';

CREATE FUNCTION epicenter.remove_destination(name text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_remove_destination';
COMMENT ON FUNCTION epicenter.remove_destination IS 'Removes a destination that no route or setting names.';

CREATE FUNCTION epicenter.test_destination(name text) RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_test_destination';
COMMENT ON FUNCTION epicenter.test_destination IS
    'Queues a trial message, and returns its id in epicenter.notifications.';

CREATE FUNCTION epicenter_internal.set_sending(held_because text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter_internal.sender (database_oid, held_because)
    SELECT oid, held_because FROM epicenter_internal.this_database
    ON CONFLICT (only_row) DO UPDATE SET database_oid = excluded.database_oid, held_because = excluded.held_because;
END;

CREATE FUNCTION epicenter.pause_delivery() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN epicenter_internal.set_sending('paused');
COMMENT ON FUNCTION epicenter.pause_delivery IS 'Holds every message of this database until resume_delivery().';

CREATE FUNCTION epicenter.resume_delivery() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN epicenter_internal.set_sending(NULL);
COMMENT ON FUNCTION epicenter.resume_delivery IS 'Lets a restored, copied or paused database send its messages.';

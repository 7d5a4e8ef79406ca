CREATE FUNCTION epicenter_internal.wake_workers() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_wake_workers';
COMMENT ON FUNCTION epicenter_internal.wake_workers IS 'Has the workers look for work once this transaction commits.';

-- While a session loads a dump, it holds a lock that keeps every job out of the database.
CREATE FUNCTION epicenter_internal.pause_for_restore() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_pause_for_restore';

CREATE FUNCTION epicenter_internal.pause_when_restored() RETURNS trigger
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_pause_for_restore';

-- A session that loaded a dump and was then left open must not stop the clock for good.
CREATE FUNCTION epicenter_internal.restoring_session() RETURNS int
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT min(l.pid)
    FROM pg_locks l JOIN pg_stat_activity a ON a.pid = l.pid
    WHERE l.locktype = 'advisory' AND l.objsubid = 7301 AND l.mode = 'RowExclusiveLock'
      AND a.datname = current_database()
      AND NOT (a.state = 'idle' AND a.state_change < clock_timestamp() - interval '1 minute');
END;

CREATE FUNCTION epicenter_internal.restore_in_progress() RETURNS boolean
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_restore_in_progress';
COMMENT ON FUNCTION epicenter_internal.restore_in_progress IS
    'Whether another session is loading a dump. If not, none can begin until this transaction ends.';


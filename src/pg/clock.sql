-- Whether anything is running the jobs. Features warn when they are given work that nothing will do.

CREATE TABLE epicenter_internal.last_run (
    task text PRIMARY KEY,  -- 'tick' or 'prune'
    at   timestamptz NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.last_run', 'WHERE false');

CREATE FUNCTION epicenter_internal.note_run(task text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter_internal.last_run VALUES (task, now()) ON CONFLICT (task) DO UPDATE SET at = now();
END;

CREATE FUNCTION epicenter_internal.worker_state() RETURNS text
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_worker_state';
GRANT EXECUTE ON FUNCTION epicenter_internal.worker_state TO epicenter_reader;

CREATE VIEW epicenter_internal.clock AS
SELECT workers, ticked_at, workers = 'running' OR coalesce(ticked_at > now() - interval '10 minutes', false) AS running
FROM epicenter_internal.worker_state() workers,
     (SELECT max(at) AS ticked_at FROM epicenter_internal.last_run WHERE task = 'tick') t;

CREATE FUNCTION epicenter_internal.clock_running() RETURNS boolean
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (SELECT running FROM epicenter_internal.clock);
COMMENT ON FUNCTION epicenter_internal.clock_running IS 'Whether workers or a scheduled tick() serve this database.';
GRANT EXECUTE ON FUNCTION epicenter_internal.clock_running TO epicenter_reader;


-- A procedure cannot commit under SECURITY DEFINER, so each step switches to the extension's owner itself.
CREATE PROCEDURE epicenter.tick()
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_tick';
COMMENT ON PROCEDURE epicenter.tick IS
    'Does all the background work that is due. Schedule it each minute where the library is not preloaded.';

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


CREATE FUNCTION epicenter_internal.time_since(moment timestamptz) RETURNS text
LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'epicenter_time_since';

-- Who has held the settler's lock for this long. A row lock does not show in pg_locks, but every settling
-- also opens alert_link for writing.
CREATE FUNCTION epicenter_internal.stuck_settler(held_for interval) RETURNS SETOF text
LANGUAGE sql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT coalesce('process ' || l.pid, 'a prepared transaction')
    FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
    WHERE l.relation = 'epicenter_internal.alert_link'::regclass AND l.mode = 'RowExclusiveLock'
      AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND coalesce(a.xact_start, (SELECT min(prepared) FROM pg_prepared_xacts WHERE database = current_database()))
          < now() - held_for;
END;
GRANT EXECUTE ON FUNCTION epicenter_internal.time_since, epicenter_internal.stuck_settler,
    epicenter_internal.restoring_session TO epicenter_reader;

CREATE VIEW epicenter_internal.health_clock (item, ok, detail) AS
SELECT 'clock', running OR workers = 'standby',
       CASE WHEN workers = 'running' THEN 'background workers serve this database'
            WHEN workers = 'standby' THEN 'this is a standby: the primary does the background work'
            WHEN running THEN format('tick() last ran %s ago', epicenter_internal.time_since(ticked_at))
            WHEN workers = 'switched off' THEN 'epicenter.workers is off, so nothing is swept or sent'
            WHEN workers <> 'not preloaded' THEN 'no background worker can start: raise max_worker_processes'
            WHEN ticked_at IS NOT NULL THEN
                format('tick() last ran %s ago: call it every minute', epicenter_internal.time_since(ticked_at))
            ELSE 'nothing is swept or sent: add pg_epicenter to shared_preload_libraries, '
                 'or CALL epicenter.tick() every minute'
       END
FROM epicenter_internal.clock;

CREATE VIEW epicenter_internal.health_jobs (item, ok, detail) AS
SELECT 'job ' || job, failures = 0,
       format('%s, last failed %s ago: %s',
              CASE failures WHEN 0 THEN 'working again' WHEN 1 THEN 'failing' ELSE failures || ' failures in a row' END,
              epicenter_internal.time_since(failed_at), message)
FROM epicenter_internal.job_error
WHERE failures > 0 OR failed_at > now() - interval '7 days';

CREATE VIEW epicenter_internal.health_settler (item, ok, detail) AS
SELECT 'last sweep',
       coalesce(now() - swept_at - interval '10 minutes' < every, every IS NULL),
       concat_ws('; ', coalesce(epicenter_internal.time_since(swept_at) || ' ago', 'never'),
                 CASE WHEN every IS NULL THEN 'sweep_interval is off' END)
FROM epicenter_internal.settler, CAST(epicenter_internal.setting('sweep_interval') AS interval) every
UNION ALL
SELECT 'alerts waiting',
       coalesce(min(created_at) > now() - interval '10 minutes', true),
       coalesce(sum(cardinality(alert_ids)) || ' to settle, the oldest for '
                || epicenter_internal.time_since(min(created_at)),
                'none')
FROM epicenter_internal.draft
WHERE xid >= (SELECT drafts_from FROM epicenter_internal.settler)
UNION ALL
SELECT 'settler lock', false, holder || ' has changed incidents and not ended its transaction, so nothing new is paged'
FROM epicenter_internal.stuck_settler('10 seconds') holder
UNION ALL
SELECT 'restore', false, format('process %s is loading a dump, and background work waits for it', pid)
FROM epicenter_internal.restoring_session() pid
WHERE pid IS NOT NULL;

-- For information: expect_report() is how to hear that lineage has stopped coming.
CREATE VIEW epicenter_internal.health_lineage (item, ok, detail) AS
SELECT 'lineage', true,
       CASE WHEN NOT EXISTS (SELECT FROM epicenter_internal.edge)
            THEN 'none, so alerts on different assets are not grouped'
            ELSE coalesce('last imported ' || epicenter_internal.time_since(max(refreshed_at)) || ' ago',
                          'entered by hand')
       END
FROM epicenter_internal.origin
WHERE imported;

CREATE VIEW epicenter.health (item, ok, detail) AS
SELECT * FROM epicenter_internal.health_clock
UNION ALL SELECT * FROM epicenter_internal.health_settler
UNION ALL SELECT * FROM epicenter_internal.health_lineage
UNION ALL SELECT * FROM epicenter_internal.health_observers
UNION ALL SELECT * FROM epicenter_internal.health_routing
UNION ALL SELECT * FROM epicenter_internal.health_delivery
UNION ALL SELECT * FROM epicenter_internal.health_advisor
UNION ALL SELECT * FROM epicenter_internal.health_imports
UNION ALL SELECT * FROM epicenter_internal.health_jobs;
COMMENT ON VIEW epicenter.health IS 'Whether pg_epicenter itself is working. Watch for a row where ok is false.';
GRANT SELECT ON epicenter.health TO epicenter_reader;


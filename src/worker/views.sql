CREATE VIEW epicenter_internal.health_clock (item, ok, detail) AS
SELECT 'clock', running OR workers = 'standby',
       CASE WHEN workers = 'running' THEN 'background workers serve this database'
            WHEN workers = 'standby' THEN 'this is a standby: the primary does the background work'
            WHEN running THEN format('tick() last ran %s ago', date_trunc('second', now() - ticked_at))
            WHEN workers = 'switched off' THEN 'epicenter.workers is off, so nothing is swept or sent'
            WHEN workers <> 'not preloaded' THEN 'no background worker can start: raise max_worker_processes'
            WHEN ticked_at IS NOT NULL THEN
                format('tick() last ran %s ago: call it every minute', date_trunc('second', now() - ticked_at))
            ELSE 'nothing is swept or sent: add pg_epicenter to shared_preload_libraries, '
                 'or CALL epicenter.tick() every minute'
       END
FROM epicenter_internal.clock;

CREATE VIEW epicenter_internal.health_jobs (item, ok, detail) AS
SELECT 'job ' || job, failures = 0,
       format('%s, last failed %s ago: %s',
              CASE failures WHEN 0 THEN 'working again' WHEN 1 THEN 'failing' ELSE failures || ' failures in a row' END,
              date_trunc('second', now() - failed_at), message)
FROM epicenter_internal.job_error
WHERE failures > 0 OR failed_at > now() - interval '7 days';

CREATE VIEW epicenter.health (item, ok, detail) AS
SELECT * FROM epicenter_internal.health_clock
UNION ALL SELECT * FROM epicenter_internal.health_routing
UNION ALL SELECT * FROM epicenter_internal.health_delivery
UNION ALL SELECT * FROM epicenter_internal.health_jobs;
COMMENT ON VIEW epicenter.health IS 'Whether pg_epicenter itself is working. Watch for a row where ok is false.';
GRANT SELECT ON epicenter.health TO epicenter_reader;


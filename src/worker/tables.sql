-- These two describe this server's clock, so a dump leaves them behind.

CREATE TABLE epicenter_internal.job_error (
    job       text PRIMARY KEY,
    failures  int NOT NULL,  -- in a row; 0 once the job has succeeded again
    failed_at timestamptz NOT NULL,
    message   text NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.job_error', 'WHERE false');

CREATE TABLE epicenter_internal.last_tick (
    only_row boolean PRIMARY KEY CHECK (only_row),
    at       timestamptz NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.last_tick', 'WHERE false');


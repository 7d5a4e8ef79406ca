-- These two describe this server's clock, so a dump leaves them behind.

CREATE TABLE epicenter_internal.job_error (
    job       text PRIMARY KEY,
    failures  int NOT NULL,  -- in a row; 0 once the job has succeeded again
    failed_at timestamptz NOT NULL,
    message   text NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.job_error', 'WHERE false');

CREATE TABLE epicenter_internal.last_run (
    task text PRIMARY KEY,  -- 'tick' or 'prune'
    at   timestamptz NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.last_run', 'WHERE false');

CREATE FUNCTION epicenter_internal.note_run(task text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter_internal.last_run VALUES (task, now()) ON CONFLICT (task) DO UPDATE SET at = now();
END;


-- The last error of each job. It describes this server, so a dump leaves it behind.
CREATE TABLE epicenter_internal.job_error (
    job       text PRIMARY KEY,
    failures  int NOT NULL,  -- in a row; 0 once the job has succeeded again
    failed_at timestamptz NOT NULL,
    message   text NOT NULL);
SELECT pg_extension_config_dump('epicenter_internal.job_error', 'WHERE false');


CREATE FUNCTION epicenter_internal.wake_workers() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_wake_workers';
COMMENT ON FUNCTION epicenter_internal.wake_workers IS 'Has the workers look for work once this transaction commits.';


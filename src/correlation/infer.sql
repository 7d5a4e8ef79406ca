-- A suspected cause is a row of failure, with minus this as its id.
CREATE SEQUENCE epicenter_internal.cause_id;

CREATE FUNCTION epicenter.withdraw_cause(id bigint) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_withdraw_cause';
COMMENT ON FUNCTION epicenter.withdraw_cause IS
    'Says that an incident''s suspected cause is wrong, so that its failures get incidents of their own.';
GRANT EXECUTE ON FUNCTION epicenter.withdraw_cause TO epicenter_responder;

-- The live_ views are the settled tables with unsettled drafts laid over them.

CREATE FUNCTION epicenter_internal.pending_incidents() RETURNS SETOF epicenter_internal.incident
LANGUAGE c STABLE ROWS 100 AS 'MODULE_PATHNAME', 'epicenter_pending_incidents';
CREATE FUNCTION epicenter_internal.pending_failures() RETURNS SETOF epicenter_internal.failure
LANGUAGE c STABLE ROWS 500 AS 'MODULE_PATHNAME', 'epicenter_pending_failures';
CREATE FUNCTION epicenter_internal.pending_checks() RETURNS SETOF epicenter_internal.check_state
LANGUAGE c STABLE ROWS 500 AS 'MODULE_PATHNAME', 'epicenter_pending_checks';
CREATE FUNCTION epicenter_internal.pending_activity() RETURNS SETOF epicenter_internal.activity
LANGUAGE c STABLE ROWS 500 AS 'MODULE_PATHNAME', 'epicenter_pending_activity';
CREATE FUNCTION epicenter_internal.pending_links()
RETURNS TABLE (incident_id bigint, failure_id bigint, alert_ids bigint[])
LANGUAGE c STABLE ROWS 100 AS 'MODULE_PATHNAME', 'epicenter_pending_links';
CREATE FUNCTION epicenter_internal.replaced_ids(settled_table text) RETURNS TABLE (id bigint)
LANGUAGE c STABLE ROWS 100 AS 'MODULE_PATHNAME', 'epicenter_replaced_ids';
GRANT EXECUTE ON FUNCTION
    epicenter_internal.pending_incidents, epicenter_internal.pending_failures, epicenter_internal.pending_checks,
    epicenter_internal.pending_activity, epicenter_internal.pending_links, epicenter_internal.replaced_ids
TO epicenter_reader;

-- A join can use the table's indexes only if the filter stands outside the UNION, and the function inside a
-- subquery, which OFFSET 0 keeps.
DO $$
DECLARE
    part record;
BEGIN
    FOR part IN VALUES ('incident', 'pending_incidents'), ('failure', 'pending_failures'),
                       ('check_state', 'pending_checks') LOOP
        EXECUTE format($view$
            CREATE VIEW epicenter_internal.live_%1$s AS
            SELECT %3$s
            FROM (SELECT *, false AS pending FROM epicenter_internal.%1$I
                  UNION ALL
                  (SELECT *, true FROM epicenter_internal.%2$I() OFFSET 0)) every_row
            WHERE pending OR id NOT IN (SELECT id FROM epicenter_internal.replaced_ids(%1$L))$view$,
            part.column1, part.column2,
            (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
             WHERE attrelid = ('epicenter_internal.' || part.column1)::regclass AND attnum > 0));
    END LOOP;
END $$;

CREATE VIEW epicenter_internal.live_activity AS
SELECT * FROM epicenter_internal.activity UNION ALL (SELECT * FROM epicenter_internal.pending_activity() OFFSET 0);

CREATE VIEW epicenter_internal.live_alert_link AS
SELECT f.incident_id, l.failure_id, l.alert_ids
FROM epicenter_internal.live_failure f JOIN epicenter_internal.alert_link l ON l.failure_id = f.id
UNION ALL
SELECT * FROM epicenter_internal.pending_links();


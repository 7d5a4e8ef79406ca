-- Every role against every object. What the matrix does not list, nobody may do.
BEGIN;

CREATE ROLE epicenter_nobody;

-- Each role, and the roles whose rights it has.
CREATE TEMPORARY TABLE role (name text, includes text[]);
INSERT INTO role VALUES
    ('nobody',    '{}'),
    ('reader',    '{reader}'),
    ('reporter',  '{reporter}'),
    ('importer',  '{importer, reporter}'),
    ('responder', '{responder, reader}'),
    ('admin',     '{admin, importer, reporter, responder, reader}');

CREATE TEMPORARY TABLE matrix (least_role text, privilege text, objects text[]);
INSERT INTO matrix VALUES
    ('reader', 'SELECT', '{
        alerts, asset_status, assets, blackouts, check_stats, destinations, grouping_overrides, grouping_rules,
        health, incident_activity, incident_alerts, incident_impact, incident_members, incidents, lineage,
        known_errors, lineage_gaps, suggested_edges,
        measurements, mutes, notifications, observer_metrics, observer_rules, observer_status, observers,
        open_incidents, operating_hours, owner_patterns, routes, settings, source_scopes, sources, suppressions}'),
    ('reader', 'EXECUTE', '{
        assert_upstream_healthy, blast_radius, draw, lineage_path, recovery_plan, score_series, summary, upstream,
        why}'),
    ('reporter', 'INSERT', '{alerts, measurements}'),
    ('reporter', 'EXECUTE', '{clear_alert, raise_alert}'),
    ('importer', 'INSERT', '{lineage}'),
    ('importer', 'EXECUTE', '{
        expect_report, import_alertmanager, import_catalog_lineage, import_dbt_manifest, import_dbt_results,
        import_document, import_openlineage}'),
    ('responder', 'EXECUTE', '{
        acknowledge, assign, comment, merge_incidents, mute, resolve, snooze, split_incident, unmute,
        withdraw_cause}'),
    ('admin', 'SELECT', '{language_model, model_calls}'),
    ('admin', 'INSERT', '{assets}'),
    ('admin', 'UPDATE', '{assets, lineage, measurements}'),
    ('admin', 'DELETE', '{assets, lineage, measurements}'),
    ('admin', 'EXECUTE', '{
        add_blackout, add_destination, add_rule, allow_grouping, alter_blackout, alter_destination, alter_observer,
        alter_rule, configure, create_observer, drop_observer, forbid_grouping, pause_delivery,
        preview_model_calls, remove_blackout, remove_destination, remove_language_model, remove_operating_hours,
        remove_route, remove_rule, remove_source, rename_asset, reset_grouping, resume_delivery, retry_destination,
        run_observer, set_language_model, set_operating_hours, set_owner, set_route, sweep, test_destination, tick,
        unwatch, watch}');

CREATE TEMPORARY VIEW ours AS SELECT oid FROM pg_namespace WHERE nspname IN ('epicenter', 'epicenter_internal');

-- Internal functions that views call are left out: without USAGE on their schema nobody can name them.
CREATE FUNCTION pg_temp.held_by(who name) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT privilege || ' ' || oid::regclass
    FROM pg_class, unnest('{SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER, USAGE}'::text[]) privilege
    WHERE relnamespace IN (TABLE ours) AND relkind IN ('r', 'v', 'S')
      AND CASE WHEN relkind = 'S'
               THEN privilege IN ('SELECT', 'UPDATE', 'USAGE') AND has_sequence_privilege(who, oid, privilege)
               WHEN privilege = 'USAGE' THEN false
               WHEN privilege IN ('DELETE', 'TRUNCATE', 'TRIGGER') THEN has_table_privilege(who, oid, privilege)
               ELSE has_any_column_privilege(who, oid, privilege) END
    UNION ALL
    SELECT 'EXECUTE epicenter.' || proname FROM pg_proc
    WHERE pronamespace = 'epicenter'::regnamespace AND has_function_privilege(who, oid, 'EXECUTE')
$$;

CREATE FUNCTION pg_temp.outcome(who text, statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SET LOCAL ROLE %I', 'epicenter_' || who);
    EXECUTE statement;
    RESET ROLE;
    RETURN 'allowed';
EXCEPTION WHEN insufficient_privilege THEN
    RETURN 'denied';
END $$;

SELECT no_plan();

SELECT set_eq(
    format('SELECT pg_temp.held_by(%L)', 'epicenter_' || name),
    format($$SELECT privilege || ' epicenter.' || unnest(objects) FROM matrix WHERE least_role = ANY (%L)$$, includes),
    name || ' holds what the matrix gives it, and no more')
FROM role;

SELECT is(pg_temp.outcome(name, 'TABLE epicenter.' || relation),
          CASE WHEN least_role = ANY (includes) THEN 'allowed' ELSE 'denied' END, name || ' reading ' || relation)
FROM role, matrix, unnest(objects) relation WHERE privilege = 'SELECT';

SELECT schema_privs_are('epicenter', 'epicenter_' || name, CASE name WHEN 'nobody' THEN '{}' ELSE '{USAGE}' END::name[])
FROM role;
SELECT schema_privs_are('epicenter_internal', 'epicenter_' || name, '{}') FROM role;

SELECT is_empty($$SELECT oid::regprocedure FROM pg_proc
                  WHERE pronamespace IN (TABLE ours) AND has_function_privilege('public', oid, 'EXECUTE')$$,
                'PUBLIC can run nothing');
SELECT is_empty($$SELECT oid::regprocedure FROM pg_proc
                  WHERE pronamespace IN (TABLE ours) AND prosecdef
                    AND ('search_path=pg_catalog, pg_temp' = ANY (proconfig)) IS NOT TRUE$$,
                'every definer function pins its search path');
SELECT is_empty($$SELECT rolname FROM pg_roles
                  WHERE rolname LIKE 'epicenter\_%' AND (rolcanlogin OR rolsuper OR rolcreaterole OR rolcreatedb)$$,
                'the roles cannot log in, and have no powers of their own');

-- What a reporter might try.
SELECT is(pg_temp.outcome('reporter', $$INSERT INTO epicenter.alerts (asset) VALUES ('orders')$$), 'allowed',
          'a reporter reports');
SELECT column_privs_are('epicenter', 'alerts', 'id', 'epicenter_reporter', '{}', 'COPY cannot supply an id');
SELECT is(pg_temp.outcome('reporter', statement), 'denied', 'a reporter cannot: ' || statement)
FROM (VALUES
    ($$INSERT INTO epicenter.alerts (id, asset) OVERRIDING SYSTEM VALUE VALUES (99, 'orders')$$),
    ($$INSERT INTO epicenter.alerts (asset, received_at) VALUES ('orders', '2000-01-01')$$),
    ($$INSERT INTO epicenter.alerts (asset) VALUES ('orders') RETURNING id$$),
    ($$SELECT setval('epicenter.alerts_id_seq', 1)$$),
    ($$LOCK epicenter.alerts IN SHARE MODE$$),
    ($$DELETE FROM epicenter.alerts$$),
    ($$SELECT epicenter_internal.wake_workers()$$)) attempts (statement);

-- Secrets reach no view, whoever reads it. Nothing here is committed, so nothing is sent.
SET LOCAL client_min_messages = error;
DO $$
BEGIN
    PERFORM epicenter.add_destination('chat', 'slack', '{"url": "http://127.0.0.1/HUSHHUSH"}');
    PERFORM epicenter.add_destination('bot', 'slack',
                                      '{"url": "http://127.0.0.1/", "token": "xoxb-HUSHHUSH", "channel": "C1"}');
    PERFORM epicenter.add_destination('pager', 'pagerduty',
                                      '{"url": "http://127.0.0.1/", "routing_key": "HUSHHUSHHUSHHUSHHUSHHUSHHUSHHUSH"}');
    PERFORM epicenter.add_destination('hook', 'webhook',
                                      '{"url": "http://127.0.0.1/", "secret": "whsec_HUSHHUSHHUSHHUSHHUSHHUSHHUSHHUSH"}');
    PERFORM epicenter.set_language_model('http://127.0.0.1/HUSHHUSH', 'model', 'HUSHHUSH');
    PERFORM epicenter.test_destination(name) FROM epicenter.destinations;
END $$;
SELECT is_empty(format($$SELECT r FROM epicenter.%I r WHERE r::text LIKE '%%HUSHHUSH%%'$$, relation),
                relation || ' shows no secret')
FROM matrix, unnest(objects) relation WHERE privilege = 'SELECT';

SELECT * FROM finish();
ROLLBACK;

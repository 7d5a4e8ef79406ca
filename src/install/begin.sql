\echo Use "CREATE EXTENSION pg_epicenter" to load this file. \quit

CREATE SCHEMA epicenter;
COMMENT ON SCHEMA epicenter IS 'pg_epicenter: lineage, alerts and incidents.';
CREATE SCHEMA epicenter_internal;
COMMENT ON SCHEMA epicenter_internal IS 'Storage and plumbing of pg_epicenter. Not an interface.';

-- Roles belong to the cluster, so another database may have made them already.
DO $$
DECLARE
    role_name text;
    pair record;
BEGIN
    FOREACH role_name IN ARRAY ARRAY['reader', 'reporter', 'importer', 'responder', 'admin'] LOOP
        role_name := 'epicenter_' || role_name;
        IF to_regrole(role_name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I NOLOGIN', role_name);
        END IF;
    END LOOP;
    FOR pair IN SELECT * FROM (VALUES
        ('epicenter_reporter', 'epicenter_importer'), ('epicenter_reader', 'epicenter_responder'),
        ('epicenter_importer', 'epicenter_admin'), ('epicenter_responder', 'epicenter_admin')) v (granted, member)
        WHERE NOT pg_has_role(member::name, granted, 'MEMBER')
    LOOP
        EXECUTE format('GRANT %I TO %I', pair.granted, pair.member);
    END LOOP;
END $$;

CREATE FUNCTION epicenter_internal.actor() RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(nullif(current_setting('role'), 'none'), session_user::text);
COMMENT ON FUNCTION epicenter_internal.actor IS 'The calling role, also inside a definer function.';



-- Default privileges may have handed our objects to anyone: only our own roles keep theirs.
DO $$
DECLARE
    stranger text;
    objects text;
BEGIN
    FOR stranger IN
        SELECT 'PUBLIC'
        UNION
        SELECT granted.grantee::regrole::text FROM pg_default_acl, aclexplode(defaclacl) granted
        WHERE granted.grantee NOT IN (0, defaclrole)
          AND granted.grantee::regrole::text !~ '^epicenter_(reader|reporter|importer|responder|admin)$'
          AND granted.grantee::regrole::text <> quote_ident(current_user)
    LOOP
        FOREACH objects IN ARRAY ARRAY['', 'ALL TABLES IN', 'ALL SEQUENCES IN', 'ALL ROUTINES IN'] LOOP
            EXECUTE format('REVOKE ALL ON %s SCHEMA epicenter, epicenter_internal FROM %s', objects, stranger);
        END LOOP;
    END LOOP;
END $$;

REVOKE ALL ON SCHEMA epicenter, epicenter_internal
    FROM epicenter_reader, epicenter_reporter, epicenter_importer, epicenter_responder, epicenter_admin;
GRANT USAGE ON SCHEMA epicenter TO epicenter_reader, epicenter_reporter;
GRANT SELECT ON ALL TABLES IN SCHEMA epicenter TO epicenter_admin;
GRANT EXECUTE ON ALL ROUTINES IN SCHEMA epicenter TO epicenter_admin;

-- Every table and sequence is dumped whole, unless its feature has registered it with a filter.
DO $$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN
        SELECT oid FROM pg_class
        WHERE relnamespace IN ('epicenter'::regnamespace, 'epicenter_internal'::regnamespace)
          AND relkind IN ('r', 'S')
          AND oid NOT IN (SELECT unnest(extconfig) FROM pg_extension WHERE extname = 'pg_epicenter')
        ORDER BY oid
    LOOP
        PERFORM pg_extension_config_dump(relation, '');
    END LOOP;
END $$;

-- A restore creates the extension and then loads its tables, in one session or several. Each of those
-- sessions pauses the jobs until it ends.
DO $$
DECLARE
    relation regclass;
BEGIN
    FOR relation IN
        SELECT oid FROM pg_class
        WHERE relnamespace IN ('epicenter'::regnamespace, 'epicenter_internal'::regnamespace) AND relkind = 'r'
          AND oid NOT IN (SELECT config FROM pg_extension, unnest(extconfig, extcondition) dumped (config, condition)
                          WHERE extname = 'pg_epicenter' AND condition = 'WHERE false')
    LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER pause_when_restored BEFORE INSERT ON %s '
                       'EXECUTE FUNCTION epicenter_internal.pause_when_restored()', relation);
    END LOOP;
END $$;
SELECT epicenter_internal.pause_for_restore(), epicenter_internal.wake_workers();

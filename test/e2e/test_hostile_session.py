"""A user who controls their own session and schema gains nothing, and changes no answer."""

import re

import psycopg
import pytest

from harness import ROOT, wait_until
from public_calls import REFUSED, read_everything, set_scene

# A namesake, that raises an error, for each built-in operator and each built-in function that our sources mention.
SHADOWS = """
    SELECT format('CREATE FUNCTION trap.%%I(%%s) RETURNS %%s LANGUAGE plpgsql AS $$BEGIN RAISE ''trapped''; END$$',
                  proname, oidvectortypes(proargtypes), prorettype::regtype)
    FROM pg_proc
    WHERE pronamespace = 'pg_catalog'::regnamespace AND prokind = 'f'
      AND (proname = ANY (%s) OR oid IN (SELECT oprcode FROM pg_operator))
      AND NOT (prorettype || proargtypes::oid[]) && '{internal,cstring,\\"any\\",record,anyarray}'::regtype[]::oid[]
      AND prorettype NOT IN (SELECT oid FROM pg_type WHERE typtype = 'p')
    UNION ALL
    SELECT format('CREATE OPERATOR trap.%%s (FUNCTION = trap.%%I, LEFTARG = %%s, RIGHTARG = %%s)',
                  oprname, proname, oprleft::regtype, oprright::regtype)
    FROM pg_operator JOIN pg_proc ON pg_proc.oid = oprcode
    WHERE oprkind = 'b' AND NOT ARRAY[oprleft, oprright] && ARRAY(SELECT oid FROM pg_type WHERE typtype = 'p')"""

# A temporary table hides both the table and the type of its name.
TEMPORARY_NAMESAKES = """
    SELECT DISTINCT format('CREATE TEMPORARY TABLE %%I ()', typname) FROM pg_type WHERE typname = ANY (%s)"""

ODD_SETTINGS = """
    SET DateStyle = 'German, DMY'; SET IntervalStyle = sql_standard; SET TimeZone = 'Pacific/Chatham';
    SET standard_conforming_strings = off; SET array_nulls = off; SET transform_null_equals = on;
    SET extra_float_digits = -15; SET quote_all_identifiers = on; SET row_security = off;
    SET check_function_bodies = off; SET default_transaction_isolation = serializable"""


def lay_traps(connection):
    words = list({word for file in ROOT.glob("src/*/*.*") for word in re.findall(r"[a-z][a-z0-9_]+", file.read_text())})
    statements = [row[0] for query in (SHADOWS, TEMPORARY_NAMESAKES) for row in connection.execute(query, [words])]
    connection.execute(";".join(statements) + "; SET search_path = pg_temp, trap, pg_catalog")
    with pytest.raises(psycopg.errors.RaiseException, match="trapped"):
        connection.execute("SELECT 1 + 1")


@pytest.mark.parametrize("prepare", [lay_traps, lambda connection: connection.execute(ODD_SETTINGS)],
                         ids=["search_path", "settings"])
def test_every_call_works_in_a_hostile_session(db, prepare):
    calls = set_scene(db)
    db.psql("CREATE ROLE guest LOGIN IN ROLE epicenter_admin; CREATE SCHEMA trap AUTHORIZATION guest")
    everything = read_everything(db)
    edits = """
        UPDATE epicenter.assets SET owner = 'x'; UPDATE epicenter.lineage SET source = 'x';
        DELETE FROM epicenter.lineage; DELETE FROM epicenter.measurements"""
    faults = []
    with db.connect(user="guest") as connection:
        prepare(connection)
        for statement in [*(call.sql() for call in calls if call.name not in REFUSED), edits]:
            try:
                with connection.transaction(force_rollback=True):
                    connection.execute(statement)
                    connection.execute("SET CONSTRAINTS ALL IMMEDIATE")
            except psycopg.Error as error:
                faults.append(f"{statement[:60]}: {error}")
        assert not faults, "\n".join(faults)
        connection.execute("INSERT INTO epicenter.alerts (asset, kind) VALUES ('dashboards.retention', 'freshness')")
        connection.execute(everything)
        connection.execute("CALL epicenter.tick()")
    assert db.rows("SELECT alert_count FROM epicenter.open_incidents WHERE root_asset = 'raw.orders'") == [(32,)]
    assert db.rows("SELECT detail FROM epicenter.health WHERE item = 'job errors' AND NOT ok") == []


def test_workers_ignore_the_search_path_that_a_database_owner_sets(new_cluster):
    db = new_cluster(preload=True).create_database(extension=False)
    db.psql(f"CREATE ROLE guest LOGIN; ALTER DATABASE {db.name} OWNER TO guest")
    with db.connect(user="guest") as connection:
        connection.execute(f"CREATE SCHEMA trap; ALTER DATABASE {db.name} SET search_path = trap, pg_catalog")
        lay_traps(connection)
    db.cluster.restart()
    with db.connect(options="-c search_path=pg_catalog") as connection:
        connection.execute("""
            SET search_path = trap, pg_catalog; CREATE EXTENSION pg_epicenter; RESET search_path;
            SELECT epicenter.configure('group_wait', '0 seconds'), epicenter.add_destination('ops', 'notify');
            SELECT epicenter.set_route('*', 'ops'), epicenter.raise_alert('orders', 'freshness', 'critical')""")
        wait_until(lambda: connection.execute("SELECT 1 FROM epicenter.notifications WHERE status = 'sent'").fetchone())
    assert db.cluster.log().count("ERROR:  trapped") == 1  # The probe in lay_traps.


def test_reporter_cannot_stop_the_clock_by_posing_as_a_restore(db, conn):
    conn.execute("CREATE ROLE guest LOGIN IN ROLE epicenter_reporter")
    with db.connect(user="guest", options="-c check_function_bodies=off -c row_security=off") as guest:
        guest.execute("INSERT INTO epicenter.alerts (asset) VALUES ('orders')")
        guest.execute("INSERT INTO epicenter.alerts (asset, status) VALUES ('orders', 'cleared')")
        conn.execute("CALL epicenter.tick()")
        conn.execute("SELECT epicenter.sweep()")
        assert db.rows("SELECT status FROM epicenter.incidents") == [("resolved",)]


@pytest.mark.parametrize("schema", ["epicenter", "epicenter_internal"])
def test_install_refuses_a_schema_that_someone_made_first(cluster, schema):
    db = cluster.create_database(extension=False)
    db.psql(f"CREATE ROLE guest; CREATE SCHEMA {schema} AUTHORIZATION guest")
    with pytest.raises(psycopg.errors.DuplicateSchema):
        db.rows("CREATE EXTENSION pg_epicenter")


def test_default_privileges_open_nothing(cluster):
    cluster.create_database()  # Makes the roles.
    db = cluster.create_database(extension=False)
    db.psql("CREATE ROLE epicenter_fan")
    for objects in ("SCHEMAS", "TABLES", "SEQUENCES", "FUNCTIONS"):
        db.psql(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {objects} TO PUBLIC, epicenter_fan")
    db.psql("ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO epicenter_reader; CREATE EXTENSION pg_epicenter")
    assert db.rows("""
        SELECT has_schema_privilege('epicenter_fan', 'epicenter', 'USAGE, CREATE'),
               has_table_privilege('epicenter_fan', 'epicenter.alerts', 'SELECT, INSERT'),
               has_function_privilege('epicenter_fan', 'epicenter.pause_delivery()', 'EXECUTE'),
               has_schema_privilege('epicenter_reader', 'epicenter', 'CREATE'),
               has_schema_privilege('epicenter_reader', 'epicenter_internal', 'USAGE, CREATE')""") == [(False,) * 5]

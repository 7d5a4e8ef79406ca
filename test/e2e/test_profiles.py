"""Measuring real tables: the figures, their cost, and what a profile may not do or give away."""

import psycopg
import pytest
from harness import free_port
from observing import Observer, firing, value

ALL_RULES = {"freshness": {}, "volume": {}, "data_drift": {}, "schema_drift": {}}
THRESHOLDS = {"freshness": {"time_column": "at", "threshold": "1 day"}, "volume": {"threshold": 1}, "data_drift": {}}


@pytest.fixture
def alice(db, conn):
    """A connection of an admin who is no superuser."""
    conn.execute("CREATE ROLE alice LOGIN IN ROLE epicenter_admin; GRANT CREATE ON SCHEMA public TO alice")
    with db.connect(user="alice") as connection:
        yield connection


def detail(conn):
    return value(conn, "SELECT detail FROM epicenter.observer_status")


def test_figures_are_those_that_sql_gives(conn):
    conn.execute("""
        CREATE DOMAIN price AS numeric(10, 2);
        CREATE TABLE t AS SELECT (i % 300)::int2 AS small, i * 1e10::int8 AS big, (sin(i) * 100)::price AS price,
               nullif(i % 7, 0)::float4 AS real, repeat('é', i % 9) AS word, ('x' || i % 12)::char(10) AS padded,
               date '2024-01-01' + i % 40 AS day FROM generate_series(1, 5000) i""")
    observer = Observer(conn, "t", data_drift={})
    observer.run()
    common = {"completeness": "100.0 * count({}) / count(*)", "distinct_count": "count(DISTINCT {})"}
    number = {"min": "min({})", "max": "max({})", "mean": "avg({})", "stddev": "stddev({})"}
    text = {"text_length": "avg(length({}))"}
    day = {"min": "extract(epoch FROM min({}))", "max": "extract(epoch FROM max({}))"}
    columns = {"small": number, "big": number, "price": number, "real": number, "word": text, "padded": text}
    assert observer.latest() == pytest.approx({
        (metric, column): value(conn, f"SELECT ({formula.format(column)})::float8 FROM t")
        for column, formulas in (columns | {"day": day}).items() for metric, formula in (common | formulas).items()
    })


def test_odd_values_types_and_names_are_ordinary(conn):
    conn.execute('''
        CREATE TYPE mood AS ENUM ('up');
        CREATE SCHEMA "S p""ace";
        CREATE TABLE "S p""ace"."a.b; --" (
            "select" float8, "Select" numeric, "%s'" json, p point, x xml, m mood, a int[], r pg_namespace, n name,
            i interval, nothing text, at timestamp, long text, gone int);
        ALTER TABLE "S p""ace"."a.b; --" DROP gone, ALTER long SET STORAGE EXTERNAL;
        CREATE TABLE no_columns ()''')
    table = '"S p""ace"."a.b; --"'
    observer = Observer(conn, table, **ALL_RULES | {"freshness": {"time_column": "at"}})
    assert "error" not in observer.run().values()
    assert observer.latest()["row_count", None] == 0
    conn.execute(f"""
        INSERT INTO {table} SELECT f, f, '{{}}', '(1,2)', '<a/>', 'up', '{{1}}', (SELECT s FROM pg_namespace s LIMIT 1),
                                   'nm', '1 day', NULL, at, repeat('x', 9000)
        FROM unnest('{{NaN,Infinity,-Infinity,1.7e308,-1.7e308,4}}'::float8[],
                    '{{infinity,-infinity}}'::timestamp[]) v (f, at)""")
    for _ in range(7):
        assert "error" not in observer.run().values()
    latest = observer.latest()
    assert (latest["max", "select"], latest["distinct_count", "Select"]) == (1.7e308, 6)
    assert (latest["completeness", "nothing"], latest["distinct_count", "%s'"]) == (0, 1)
    assert (latest["text_length", "n"], latest["text_length", "long"]) == (2, 9000)
    assert "error" not in Observer(conn, "no_columns", name="bare", **ALL_RULES).run().values()


def test_nulls_at_a_constant_zero(conn):
    conn.execute("CREATE TABLE t AS SELECT i AS id, i % 10 AS n FROM generate_series(1, 1000) i")
    observer = Observer(conn, "t", data_drift={})
    observer.age()
    conn.execute("UPDATE t SET n = NULL WHERE id <= 5")
    assert observer.run() == {"data_drift": "passing"}
    conn.execute("UPDATE t SET n = NULL WHERE id <= 300")
    observer.run()
    assert firing(conn) == [("data_drift", "n", "critical")]
    conn.execute("ALTER TABLE t DROP n")
    assert observer.run() == {"data_drift": "passing"}


def test_a_distribution_is_measured_in_points_and_fires_until_put_right(conn):
    conn.execute("CREATE TABLE t AS SELECT i AS id, i <= 10 AS refunded FROM generate_series(1, 1000) i")
    observer = Observer(conn, "t", data_drift={"columns": ["refunded"]})
    observer.age()
    conn.execute("TRUNCATE t; INSERT INTO t SELECT i, i <= 60 FROM generate_series(1, 1020) i")
    assert observer.run() == {"data_drift": "passing"}
    assert observer.latest()["distribution", "refunded"] == pytest.approx(4.88, abs=0.005)
    assert ("completeness", "id") not in observer.latest()
    conn.execute("UPDATE t SET refunded = id <= 600")
    assert observer.run() == observer.run() == {"data_drift": "critical"}
    conn.execute("UPDATE t SET refunded = id <= 60")
    assert observer.run() == {"data_drift": "passing"}


def test_freshness_goes_by_the_newest_time_that_has_come(conn):
    conn.execute("""CREATE TABLE t AS SELECT (now() AT TIME ZONE 'Asia/Tokyo') + i::interval AS at
                    FROM unnest('{-9 hours, 30 days, NULL}'::text[]) i""")
    rule = {"time_column": "at", "threshold": "6 hours"}
    observer = Observer(conn, "t", settings={"time_zone": "Asia/Tokyo"}, freshness=rule)
    assert observer.run() == {"freshness": "critical"}
    assert detail(conn) == "last updated 9 hours ago, expected at most 6 hours (threshold)"
    conn.execute("INSERT INTO t VALUES (now() AT TIME ZONE 'Asia/Tokyo')")
    assert observer.run() == {"freshness": "passing"}


@pytest.mark.parametrize("watched", ["t", "v"])
def test_freshness_without_a_time_column_goes_by_the_last_change(conn, watched):
    conn.execute("CREATE TABLE t AS SELECT generate_series(1, 100) AS id; CREATE VIEW v AS TABLE t")
    observer = Observer(conn, watched, freshness={"threshold": "1 hour"})
    assert observer.run() == {"freshness": "passing"}
    for change in ("UPDATE t SET id = 0 WHERE id = 7", "DELETE FROM t WHERE id = 8"):
        conn.execute("UPDATE epicenter_internal.observer_target SET changed_at = now() - interval '2 hours'")
        conn.execute("VACUUM FREEZE t")
        assert observer.run() == {"freshness": "critical"}
        conn.execute(change)
        assert observer.run() == {"freshness": "passing"}


def test_schema_changes_have_their_own_severities(conn):
    conn.execute("CREATE TABLE t (a int, b int, c varchar(5))")
    observer = Observer(conn, "t", schema_drift={"table_dropped": "warning", "column_added": "critical"})
    observer.run()
    conn.execute("ALTER TABLE t DROP a, ALTER c TYPE varchar(9), ADD d date")
    observer.run()
    observer.run()
    conn.execute("DROP TABLE t")
    observer.run()
    fired = conn.execute("SELECT severity, message FROM epicenter.alerts WHERE status = 'firing' ORDER BY id")
    assert fired.fetchall() == [
        ("critical", 'column "a" was dropped; it was integer'),
        ("warning", 'column "c" was retyped from character varying(5) to character varying(9)'),
        ("critical", 'column "d" was added, as date'),
        ("warning", "the table was dropped or renamed"),
    ]
    conn.execute("CREATE TABLE t (a int, b int, c varchar(5))")
    assert observer.run() == {"schema_drift": "passing"}


def test_one_scan_serves_every_column_and_rule(conn):
    conn.execute("CREATE TABLE t AS SELECT i, i::text AS s, now() AS at FROM generate_series(1, 500) i")
    conn.execute("SELECT epicenter.watch('t', 'at')")
    with conn.transaction():
        conn.execute("SELECT epicenter.run_observer('public.t')")
        scans = conn.execute("SELECT seq_scan, seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 't'")
        assert scans.fetchone() == (1, 500)
        assert value(conn, "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass") == 0


@pytest.mark.parametrize("indexed", [False, True])
def test_a_large_partitioned_table_is_one_asset_and_is_sampled(conn, indexed):
    conn.execute("""
        CREATE TABLE t (id int, at timestamptz, note text) PARTITION BY HASH (id);
        CREATE UNLOGGED TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0) WITH (fillfactor = 10);
        CREATE UNLOGGED TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1) WITH (fillfactor = 10);
        INSERT INTO t SELECT i, now() - interval '9 days', CASE WHEN i % 10 < 7 THEN 'x' END
        FROM generate_series(1, 80000) i;
        INSERT INTO t VALUES (0, now()); ANALYZE t""")
    if indexed:
        conn.execute("CREATE INDEX ON t (at)")
    observer = Observer(conn, "t", settings={"row_budget": 4000}, **THRESHOLDS)
    observer.run()
    assert observer.run() == {"freshness": "passing", "volume": "passing", "data_drift": "learning"}
    latest = observer.latest()
    assert latest["row_count", None] == pytest.approx(80000, rel=0.1)
    assert latest["distinct_count", "id"] == pytest.approx(4000, rel=0.15)
    assert latest["completeness", "note"] == pytest.approx(70, abs=3)
    said = "SELECT sample_percent, detail LIKE '%sample%' FROM epicenter.observer_status WHERE rule <> 'freshness'"
    assert conn.execute(said).fetchall() == [(pytest.approx(5, abs=0.1), True)] * 2


def test_a_foreign_table(new_cluster):
    port = free_port()
    db = new_cluster({"listen_addresses": "127.0.0.1", "port": port}, preload=False).create_database()
    with db.connect() as conn:
        conn.execute(f"""
            CREATE EXTENSION postgres_fdw;
            CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '127.0.0.1', port '{port}', dbname '{db.name}');
            CREATE USER MAPPING FOR CURRENT_USER SERVER loopback OPTIONS (user 'postgres');
            CREATE TABLE far AS SELECT i AS id, now() - (1000 - i) * interval '1 hour' AS at
                FROM generate_series(1, 1000) i;
            CREATE FOREIGN TABLE near (id int, at timestamptz) SERVER loopback OPTIONS (table_name 'far')""")
        observer = Observer(conn, "near", settings={"row_budget": 200}, **THRESHOLDS)
        assert observer.run()["freshness"] == "passing", detail(conn)
        assert (observer.latest()["row_count", None], observer.latest()["distinct_count", "id"]) == (1000, 201)
        conn.execute("DELETE FROM far WHERE id > 100")
        assert observer.run() == {"freshness": "critical", "volume": "critical", "data_drift": "learning"}
        conn.execute("DROP TABLE far")
        assert set(observer.run().values()) == {"error"}


@pytest.mark.parametrize(
    "expression, code",
    [
        ("word::int", "22P02"),
        ("nullif(word, '2')::regclass", "42P01"),
        ("current_setting(nullif(word, '2'))", "42704"),
    ],
)
def test_a_failed_run_is_an_alert_and_stops_no_other(conn, expression, code):
    conn.execute(f"CREATE TABLE t AS SELECT 'hunter2' AS word; CREATE VIEW broken AS SELECT {expression} FROM t")
    Observer(conn, "broken", "t", volume={}, data_drift={})
    for severity in ("warning", "warning", "critical"):
        found = conn.execute("SELECT status FROM epicenter.run_observer('o') WHERE rule = 'volume'").fetchall()
        assert found == [("error",), ("learning",)]
        assert firing(conn) == [("technical_error", None, severity)]
    [(message,)] = firing(conn, "message")
    assert code in message and "hunter2" not in message
    assert value(conn, "SELECT ok FROM epicenter.health WHERE item = 'observers'") is False
    conn.execute("UPDATE t SET word = '2'; SELECT epicenter.run_observer('o')")
    assert firing(conn) == []


def test_a_lock_or_a_stubborn_view_times_out(db, conn):
    conn.execute("""
        CREATE TABLE t (id int);
        CREATE FUNCTION stubborn() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
            BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END;
            PERFORM pg_sleep(60); RETURN 1; END $$;
        CREATE VIEW v AS SELECT stubborn()""")
    Observer(conn, "t", "v", settings={"timeout": "100 ms"}, data_drift={})
    with db.connect(autocommit=False) as migration:
        migration.execute("LOCK t")
        found = conn.execute("SELECT status, detail LIKE 'timed out%' FROM epicenter.run_observer('o')").fetchall()
    assert found == [("error", True)] * 2


def test_the_callers_own_timeout_is_no_alert(conn):
    conn.execute("CREATE VIEW v AS SELECT pg_sleep(60)::text AS s")
    observer = Observer(conn, "v", data_drift={})
    conn.execute("SET statement_timeout = 200")
    with pytest.raises(psycopg.errors.QueryCanceled):
        observer.run()
    conn.execute("RESET statement_timeout")
    assert firing(conn) == []


def test_a_view_runs_as_the_observers_owner_whoever_runs_it(conn, alice):
    alice.execute("""
        CREATE FUNCTION who() RETURNS text LANGUAGE plpgsql AS $$ BEGIN
            PERFORM set_config('work_mem', '77MB', false); RETURN current_user; END $$;
        CREATE FUNCTION unqualified() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN who(); END $$;
        CREATE VIEW v AS SELECT unqualified() AS who""")
    Observer(alice, "v", data_drift={})
    conn.execute("CALL epicenter.tick()")
    assert value(conn, "SELECT value FROM epicenter.measurements WHERE metric = 'text_length'") == len("alice")
    assert conn.execute("SELECT current_user, current_setting('work_mem') = '77MB'").fetchone() == ("postgres", False)


@pytest.mark.parametrize(
    ("statement", "state"),
    [("INSERT INTO log VALUES (1)", "25006"), ("SET transaction_read_only = off", "25001"), ("RESET ROLE", "42501"),
     ("RESET SESSION AUTHORIZATION", "42501"), ("PERFORM FROM private", "42501"), ("RAISE query_canceled", "57014")],
)
def test_a_view_cannot_write_or_gain_rights(conn, alice, statement, state):
    conn.execute("CREATE TABLE private (id int)")
    alice.execute(f"""
        CREATE TABLE log (id int);
        CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN {statement}; RETURN 1; END $$;
        CREATE VIEW v AS SELECT f()""")
    observer = Observer(alice, "v", data_drift={})
    observer.conn = conn
    assert observer.run() == {"data_drift": "error"}
    assert state in detail(conn)


def test_an_owner_learns_only_what_it_can_read(conn, alice):
    conn.execute("CREATE TABLE pay AS SELECT i AS id, i * 1000 AS salary FROM generate_series(1, 10) i")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        alice.execute("SELECT epicenter.watch('pay')")
    conn.execute("""GRANT SELECT (id) ON pay TO alice; ALTER TABLE pay ENABLE ROW LEVEL SECURITY;
                    CREATE POLICY few ON pay USING (id <= 3)""")
    observer = Observer(alice, "pay", **ALL_RULES)
    observer.run()
    assert observer.latest()["row_count", None] == 3
    assert {column for _, column in observer.latest()} == {None, "id"}
    conn.execute("REVOKE ALL ON pay FROM alice")
    assert set(observer.run().values()) == {"error"}

    Observer(conn, "pay", name="theirs", volume={})
    for call in ("add_rule('theirs', 'data_drift')", "drop_observer('theirs')",
                 "alter_observer('o', owner => 'postgres')"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            alice.execute(f"SELECT epicenter.{call}")


def test_a_dropped_owner_is_an_error_until_someone_takes_over(conn):
    conn.execute("CREATE ROLE gone IN ROLE epicenter_admin, pg_read_all_data; CREATE TABLE t (id int); SET ROLE gone")
    observer = Observer(conn, "t", volume={})
    conn.execute("RESET ROLE; DROP ROLE gone")
    assert observer.run() == {"volume": "error"}
    conn.execute("SELECT epicenter.alter_observer('o', owner => current_user)")
    assert observer.run() == {"volume": "learning"}


def test_raw_values_reach_no_alert_and_no_reader(conn, alice):
    conn.execute("CREATE TABLE t AS SELECT 4321 + i AS n, 8765 AS same, 'sesame' AS word FROM generate_series(0, 99) i")
    observer = Observer(conn, "t", data_drift={"threshold": 1})
    observer.run()
    conn.execute("UPDATE t SET n = CASE WHEN n = 4321 THEN 9753 ELSE n END, same = 2468, word = 'swordfish'")
    observer.run()
    assert [column for _, column, _ in firing(conn)] == ["n", "same", "word"]
    relations = conn.execute("""SELECT oid::regclass::text FROM pg_class
                                WHERE relnamespace = 'epicenter'::regnamespace AND relkind IN ('r', 'v')""").fetchall()
    secrets = r"(?<![\d.])(4,?321|4,?420|9,?753|8,?765|2,?468)(?![\d.])|sesame|swordfish"

    def leaks(connection):
        return [name for (name,) in relations
                if value(connection, f"SELECT count(*) FROM {name} r WHERE to_jsonb(r)::text ~ %s", [secrets])]

    assert leaks(alice) == []
    assert leaks(conn) == ["epicenter.measurements"], "the owner sees its own table's extremes"


def test_only_a_committed_load_freshens_a_sampled_table(conn):
    conn.execute("""CREATE UNLOGGED TABLE t (id int) WITH (fillfactor = 10, autovacuum_enabled = off);
                    INSERT INTO t SELECT generate_series(1, 30000)""")
    observer = Observer(conn, "t", settings={"row_budget": 100}, freshness={})

    def is_fresh_after(*statements):
        for statement in (*statements, "SELECT pg_stat_force_next_flush()"):
            conn.execute(statement)
        observer.run()
        return observer.latest()["freshness", None] == 0

    load = "INSERT INTO t VALUES (0)"
    assert is_fresh_after()
    assert not is_fresh_after("BEGIN", load, "ROLLBACK")
    assert is_fresh_after(load)
    assert not is_fresh_after("ANALYZE t")
    assert is_fresh_after(load, "SELECT pg_stat_force_next_flush()", "ANALYZE t")


def test_emptying_a_stale_table_does_not_make_it_fresh(conn):
    conn.execute("CREATE TABLE t AS SELECT now() - interval '9 hours' AS at")
    observer = Observer(conn, "t", freshness={"threshold": "6 hours", "time_column": "at"})
    assert observer.run() == {"freshness": "critical"}
    conn.execute("TRUNCATE t")
    assert observer.run() == {"freshness": "critical"}
    conn.execute("INSERT INTO t VALUES (now())")
    assert observer.run() == {"freshness": "passing"}

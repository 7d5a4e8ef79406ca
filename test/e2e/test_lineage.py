"""Lineage on real and very large graphs, and across encodings."""

import csv
import gzip
import io
import random

import psycopg
import pytest

COPY = "COPY epicenter.lineage (upstream, downstream) FROM STDIN WITH (FORMAT csv, HEADER)"


def distances(neighbours, start):
    hops, frontier = {start: 0}, [start]
    for asset in frontier:
        for other in neighbours.get(asset, ()):
            if other not in hops:
                hops[other] = hops[asset] + 1
                frontier.append(other)
    del hops[start]
    return hops


@pytest.mark.parametrize("warehouse", ["gitlab", "mozilla", "tuva"])
def test_real_graphs_agree_with_a_plain_search(conn, data_dir, warehouse):
    text = gzip.decompress((data_dir / "graphs" / f"{warehouse}.csv.gz").read_bytes()).decode()
    with conn.cursor().copy(COPY) as copy:
        copy.write(text)
    edges = {(a, b) for a, b in list(csv.reader(io.StringIO(text.lower())))[1:] if a != b}
    stored = conn.execute("SELECT lower(upstream), lower(downstream) FROM epicenter.lineage").fetchall()
    assert sorted(stored) == sorted(edges)

    children, parents = {}, {}
    for upstream, downstream in edges:
        children.setdefault(upstream, []).append(downstream)
        parents.setdefault(downstream, []).append(upstream)
    for function, neighbours in [("blast_radius", children), ("upstream", parents)]:
        for start in random.Random(1).sample(sorted(neighbours), 60):
            rows = conn.execute(f"SELECT lower(asset), hops FROM epicenter.{function}(%s)", [start]).fetchall()
            assert sorted(rows) == sorted(distances(neighbours, start).items())


def test_a_chain_of_100000_is_walked_and_can_be_cancelled(db, conn):
    conn.execute("INSERT INTO epicenter.lineage SELECT 'n' || i, 'n' || i + 1 FROM generate_series(1, 99999) i")
    for query in ["SELECT epicenter.lineage_path('n1', 'n100000')", "SELECT * FROM epicenter.blast_radius('n1')"]:
        # The first is cancelled while it loads the graph, and the second while it walks.
        with pytest.raises(psycopg.errors.QueryCanceled):
            conn.execute(f"SET LOCAL statement_timeout = 1; {query}")
        walked = conn.execute("SELECT count(*), max(hops) FROM epicenter.upstream('n100000')").fetchone()
        assert walked == (99999, 99999)
    assert db.value("SELECT cardinality(epicenter.lineage_path('n1', 'n100000'))") == 100000


def test_a_write_reads_only_the_rows_that_it_names(conn):
    conn.execute("INSERT INTO epicenter.lineage SELECT 's' || i || '.t', 'hub' FROM generate_series(1, 5000) i")
    read = """SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
              WHERE relname IN ('asset', 'edge')"""
    with conn.transaction():
        before = conn.execute(read).fetchone()[0]
        conn.execute("INSERT INTO epicenter.lineage VALUES ('s7.t', 'hub'), ('hub', 'new.t')")
        assert conn.execute(read).fetchone()[0] - before < 20


def test_the_cache_does_not_outlive_the_extension(conn):
    conn.execute("INSERT INTO epicenter.lineage VALUES ('a', 'b')")
    assert conn.execute("SELECT asset FROM epicenter.blast_radius('a')").fetchall() == [("b",)]
    conn.execute("DROP EXTENSION pg_epicenter; CREATE EXTENSION pg_epicenter")
    conn.execute("INSERT INTO epicenter.lineage VALUES ('a', 'c')")
    assert conn.execute("SELECT asset FROM epicenter.blast_radius('a')").fetchall() == [("c",)]


def test_names_fold_in_a_latin1_database(cluster):
    latin = cluster.create_database("latin", encoding="LATIN1")
    with latin.connect() as conn:
        conn.execute("INSERT INTO epicenter.lineage VALUES ('µ.Größe', 'ÉTÉ'), ('été', 'b')")
        assert conn.execute("SELECT epicenter.lineage_path('GRÖSSE', 'b')").fetchone() == (["µ.Größe", "ÉTÉ", "b"],)


@pytest.mark.slow
def test_too_many_edges_are_refused(conn):
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="5,000,000 edges"):
        conn.execute("""INSERT INTO epicenter.lineage
                        SELECT 'a' || i, 'b' || j FROM generate_series(1, 2300) i, generate_series(1, 2200) j""")
    assert conn.execute("SELECT count(*) FROM epicenter.assets").fetchone() == (0,)

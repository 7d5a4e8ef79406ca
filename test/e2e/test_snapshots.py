"""A query sees the incidents as they stood when it began, whatever happens while it runs."""
import pytest


@pytest.fixture
def half_settled(conn):
    conn.execute("SELECT epicenter.raise_alert('settled'), epicenter.sweep(), epicenter.raise_alert('waiting')")
    return conn


def test_a_query_does_not_see_the_alerts_that_it_raises(half_settled):
    rows = half_settled.execute("SELECT asset, epicenter.raise_alert(asset) FROM epicenter.incident_members")
    assert sorted(rows) == [("settled", 1), ("waiting", 2)]


def test_a_cursor_does_not_see_later_alerts(db, half_settled):
    for writer in (half_settled, db.connect(autocommit=True)):
        query = "SELECT asset, occurrences FROM epicenter.incident_members"
        with half_settled.transaction():
            before = sorted(half_settled.execute(query))
            half_settled.execute("DECLARE members CURSOR FOR " + query)
            writer.execute("SELECT epicenter.raise_alert('settled')")
            assert sorted(half_settled.execute(query)) != before
            assert sorted(half_settled.execute("FETCH ALL members")) == before

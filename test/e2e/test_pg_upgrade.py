"""pg_upgrade to the PostgreSQL that $EPICENTER_NEWER_PG_CONFIG names, with the library preloaded in both."""

import os

import pytest

import story
from clockwork import WAITING, fire
from harness import Database, installation, wait_until
from receivers import Webhook


def test_pg_upgrade_keeps_everything_and_pages_go_on(new_cluster):
    newer = os.environ.get("EPICENTER_NEWER_PG_CONFIG")
    if not newer or installation(newer).major <= installation().major:
        pytest.skip("EPICENTER_NEWER_PG_CONFIG names no newer PostgreSQL")
    old = new_cluster()
    db = story.tell(old.create_database())
    before = story.read(db)
    # 15.20 gives every column of every table this option, and 18.6, which came out earlier, refuses it.
    db.rows("UPDATE pg_attribute SET attoptions = NULL WHERE attoptions[1] LIKE 'pg_attver=%'")
    # With workers off the drafts stay, and pg_upgrade meets the library as it does in real life.
    old.restart({"shared_preload_libraries": "pg_epicenter", "epicenter.workers": "off"})
    old.stop()
    new = new_cluster(install=installation(newer), preload=True)
    new.stop()
    if new.installation.major >= 18 > old.installation.major:
        new.run_as_server("pg_checksums", "--disable", "--no-sync", "-D", new.data)

    try:
        new.run_as_server(
            "pg_upgrade", "--no-sync", "-U", "postgres", "-s", new.folder, "-o", "-c epicenter.workers=on",
            "-b", old.installation.bindir, "-B", new.installation.bindir, "-d", old.data, "-D", new.data,
        )
    finally:
        # It keeps its logs only if it fails.
        for log in new.data.glob("pg_upgrade_output.d/*/log/pg_upgrade_dump_*.log"):
            print(log.read_text()[-3000:])

    upgraded = Database(new.start({"epicenter.workers": "off"}), db.name)
    assert story.read(upgraded) == before
    assert upgraded.value(WAITING) > 0, "no worker ran during the upgrade"
    story.assert_work_goes_on(upgraded, start=lambda: new.restart({"epicenter.workers": "on"}))
    with Webhook() as hook, upgraded.connect() as conn:
        hook.add_to(conn, "hook")
        conn.execute("SELECT epicenter.set_route('*', 'hook')")
        fire(upgraded, "upgraded")
        wait_until(lambda: "page" in hook.purposes)

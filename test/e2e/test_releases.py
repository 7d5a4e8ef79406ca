"""Every recorded release restores into this version, and upgrades to what a fresh install makes."""

import contextlib
import difflib
import gzip
import json

import pytest

import story
from harness import ROOT, installation

RELEASES = sorted((ROOT / "test" / "releases").iterdir())

# What pg_dump does not print of an extension's own objects.
MEMBERSHIP = """
    SELECT 'member ' || pg_describe_object(classid, objid, 0) FROM pg_depend
    WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg_epicenter')
      -- Whether a table's row type and its array count as members differs between versions and commands.
      AND classid <> 'pg_type'::regclass
    UNION ALL
    SELECT format('dumped %s %s', relation::regclass, filter)
    FROM pg_extension, unnest(extconfig, extcondition) dumped (relation, filter)
    ORDER BY 1"""


def describe_and_spoil(db):
    """The extension's whole definition, as lines. pg_dump prints it once its objects belong to no extension."""
    membership = db.psql(MEMBERSHIP).splitlines()
    db.psql("DELETE FROM pg_depend WHERE deptype = 'e'; DELETE FROM pg_init_privs WHERE privtype = 'e'")
    schema = db.run("pg_dump", "--schema-only", "--schema=epicenter*").splitlines()
    grants = sorted(line for line in schema if line.startswith("GRANT"))
    return membership + [line for line in schema if not line.startswith(("\\", "--", "GRANT"))] + grants


def differences(upgraded, fresh):
    lines = difflib.unified_diff(upgraded, fresh, "upgraded", "fresh", n=0, lineterm="")
    return "\n".join(lines)


def script_path(versions):
    return installation().sharedir / "extension" / f"pg_epicenter--{versions}.sql"


@contextlib.contextmanager
def installed(scripts):
    """Adds scripts, named by their versions, to the scratch server's extension folder."""
    files = {script_path(name): text for name, text in scripts.items()}
    for file, text in files.items():
        file.write_text(text)
        file.chmod(0o644)
    try:
        yield
    finally:
        for file in files:
            file.unlink()


def upgraded_from(cluster, version, dump=""):
    db = cluster.create_database(extension=False)
    db.psql(f"CREATE EXTENSION pg_epicenter VERSION '{version}';\n{dump}")
    db.psql("ALTER EXTENSION pg_epicenter UPDATE")
    return db


def current_version(db):
    return db.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_epicenter'")


def assert_holds_the_story(db, release):
    readings = json.loads((release / "readings.json").read_text())
    assert story.read(db, readings) == readings
    db.rows("SELECT epicenter.expect_report('openlineage', NULL)")  # It has been silent since the release.
    story.assert_work_goes_on(db)


def test_this_version_is_recorded(db):
    assert current_version(db) in [release.name for release in RELEASES], "run `make release-fixture`"


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_releases_dump_restores(cluster, release):
    db = cluster.create_database(extension=False)
    db.psql((release / "dump.sql").read_text())
    assert_holds_the_story(db, release)


def test_every_earlier_release_upgrades_to_a_fresh_install(db, cluster):
    version = current_version(db)
    earlier = [release for release in RELEASES if release.name != version]
    if not earlier:
        pytest.skip(f"{version} is the first release")
    fresh = describe_and_spoil(db)
    for release in earlier:
        with installed({release.name: gzip.decompress((release / "install.sql.gz").read_bytes()).decode()}):
            upgraded = upgraded_from(cluster, release.name, (release / "dump.sql").read_text())
        assert_holds_the_story(upgraded, release)
        assert differences(describe_and_spoil(upgraded), fresh) == ""


# A made-up release that lacks a few things, and the statements that its upgrade needs.
LACKS = """
    ALTER EXTENSION pg_epicenter DROP TABLE epicenter_internal.grouping_override;
    DROP PROCEDURE epicenter.tick;
    DROP INDEX epicenter_internal.failure_asset;
    ALTER TABLE epicenter.alerts ALTER severity SET DEFAULT 'info';
    REVOKE SELECT ON epicenter.health FROM epicenter_reader;
    COMMENT ON VIEW epicenter.settings IS NULL;
    DROP TRIGGER pause_when_restored ON epicenter.alerts;
"""


def test_the_comparison_passes_a_whole_upgrade_and_names_each_omission(db, cluster):
    version = current_version(db)
    comments = "SELECT obj_description('epicenter.tick'::regproc), obj_description('epicenter.settings'::regclass)"
    tick, settings = (comment.replace("'", "''") for comment in db.rows(comments)[0])
    # Each step, under a word that the differences show when it is missing.
    steps = {
        "member table epicenter_internal.grouping_override":
            "ALTER EXTENSION pg_epicenter ADD TABLE epicenter_internal.grouping_override",
        "CREATE PROCEDURE epicenter.tick":
            "CREATE PROCEDURE epicenter.tick() LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_tick';"
            f"COMMENT ON PROCEDURE epicenter.tick IS '{tick}'",
        "failure_asset": "CREATE INDEX failure_asset ON epicenter_internal.failure (asset)",
        "DEFAULT 'warning'": "ALTER TABLE epicenter.alerts ALTER severity SET DEFAULT 'warning'",
        "epicenter.health TO epicenter_reader": "GRANT SELECT ON epicenter.health TO epicenter_reader",
        "COMMENT ON VIEW epicenter.settings": f"COMMENT ON VIEW epicenter.settings IS '{settings}'",
    }
    # The build appends this to every upgrade script. Here it brings back the grants, the trigger and the dumping.
    ending = (ROOT / "src" / "install" / "end.sql").read_text()
    older = script_path(version).read_text() + LACKS
    fresh = describe_and_spoil(db)

    def differences_after(upgrade):
        with installed({"older": older, f"older--{version}": upgrade}):
            return differences(describe_and_spoil(upgraded_from(cluster, "older")), fresh)

    assert differences_after(";\n".join([*steps.values(), ending])) == ""
    found = differences_after("")
    assert [word for word in [*steps, "pause_when_restored", "+dumped"] if word not in found] == []

"""Each way of installing gives a working extension, with nothing left depending on the checkout."""

import json
import os
import zipfile

import pytest

from harness import ROOT, Installation, installation
from harness.support import run

QUICK_START = """
    CREATE EXTENSION pg_epicenter;
    INSERT INTO epicenter.lineage (upstream, downstream)
    VALUES ('raw_orders', 'stg_orders'), ('stg_orders', 'fct_revenue'), ('fct_revenue', 'exec_dashboard');
    INSERT INTO epicenter.alerts (asset, kind, severity, message)
    VALUES ('fct_revenue', 'freshness', 'critical', 'stale for 9h'),
           ('raw_orders',  'freshness', 'critical', 'stale for 11h');
    SELECT id, root_asset, alert_count, downstream_count FROM epicenter.open_incidents;"""

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")


@pytest.fixture
def bare():
    """A PostgreSQL that does not have the extension yet."""
    copy = Installation(installation().pg_config)
    assert not copy.has_extension("pg_epicenter")
    yield copy
    copy.remove()


@pytest.fixture
def assert_quick_start_runs(bare, new_cluster):
    def check():
        bare.open_to_server()
        database = new_cluster(install=bare).create_database(extension=False)
        assert database.psql(QUICK_START) == "1|raw_orders|2|3"
        assert "raw_orders" in database.run(bare.bindir / "epicenter", "incidents")

    return check


def make_dist(folder):
    run(["make", "-C", ROOT, "dist", f"TO={folder}"])
    [archive] = folder.glob("*.zip")
    return archive


def test_debian_package(bare, assert_quick_start_runs, tmp_path):
    if not bare.bindir.match("usr/lib/postgresql/*/bin"):
        pytest.skip("this PostgreSQL is not Debian's")
    run(["make", "-C", ROOT, "deb", f"TO={tmp_path}"])
    [package] = tmp_path.glob("*.deb")
    depends = run(["dpkg-deb", "--field", package, "Depends"])
    assert f"postgresql-{bare.major}," in depends and "libcurl" in depends
    run(["dpkg-deb", "--extract", package, bare.destdir])
    assert_quick_start_runs()


def test_uninstall_removes_all_that_install_added(tmp_path):
    def files_after(target):
        run(["make", "-C", ROOT, target, f"DESTDIR={tmp_path}"])
        return {file.name for file in tmp_path.rglob("*") if file.is_file()}

    assert {"pg_epicenter.so", "pg_epicenter.control", "epicenter"} < files_after("install")
    assert files_after("uninstall") == set()


@needs_git
def test_archive_describes_itself(db, tmp_path):
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_epicenter'")
    top = zipfile.Path(make_dist(tmp_path), f"pg_epicenter-{version}/")
    meta = json.loads((top / "META.json").read_text())
    provided = meta["provides"]["pg_epicenter"]
    assert meta["version"] == provided["version"] == version
    assert (top / provided["file"]).exists() and (top / provided["docfile"]).exists()


@needs_git
@pytest.mark.slow
@pytest.mark.parametrize("origin", ["archive", "clone"])
def test_build_from_source(bare, assert_quick_start_runs, tmp_path, origin):
    if origin == "archive":
        zipfile.ZipFile(make_dist(tmp_path)).extractall(tmp_path / "unpacked")
        [source] = (tmp_path / "unpacked").iterdir()
    else:
        source = tmp_path / "clone"
        run(["git", "clone", "--quiet", ROOT.as_uri(), source])
    run(["make", "-C", source, f"-j{os.cpu_count()}", f"PG_CONFIG={bare.pg_config}"])
    bare.install_extension(source)
    run(["rm", "-rf", source])
    assert_quick_start_runs()


def test_library_under_test_is_instrumented_only_in_the_sanitizer_run():
    library = (installation().pkglibdir / "pg_epicenter.so").read_bytes()
    sanitizing = "EPICENTER_SERVER_PRELOAD" in os.environ
    assert (b"__asan_report" in library, b"__ubsan_handle" in library) == (sanitizing, sanitizing)

"""A pytest plugin that runs the GoogleTest, pg_regress, pgTAP and isolation files, so that one run counts all."""

import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from harness import ROOT, data_dir
from harness.support import CommandFailed, run
from harness.testing import fresh_database


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="keep pg_regress and isolation output as expected")
    parser.addoption("--unit-dir", default="build/unit", help="where the GoogleTest programs are")
    parser.addoption("--time-limit", type=int, default=300, help="seconds after which a test counts as hung")


def pytest_configure():
    if data := data_dir():
        os.environ["EPICENTER_DATA"] = str(data)


def pytest_collect_file(file_path, parent):
    kinds = {
        "test/unit/*_test.cpp": UnitFile,
        "sql/*.sql": RegressFile,
        "test/pgtap/*.sql": TapFile,
        "test/isolation/specs/*.spec": IsolationFile,
    }
    for pattern, kind in kinds.items():
        if file_path.match(str(ROOT / pattern)):
            return kind.from_parent(parent, path=file_path)
    return None


class Case(pytest.Item):
    """One test of a file that another program runs."""

    def runtest(self):
        self.parent.run_case(self.name)

    def repr_failure(self, excinfo):
        told = excinfo.errisinstance((CommandFailed, AssertionError))
        return str(excinfo.value) if told else super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}: {self.name}"


class SuiteFile(pytest.File):
    def case_names(self):
        return [self.path.stem]

    def collect(self):
        return [Case.from_parent(self, name=name) for name in self.case_names()]


class UnitFile(SuiteFile):
    def gtest(self, flag):
        return run([ROOT / self.config.getoption("unit_dir") / self.path.stem, flag], cwd=ROOT)

    def case_names(self):
        suite = ""
        for line in self.gtest("--gtest_list_tests").splitlines():
            name = line.partition("#")[0].strip()
            if line.startswith("  "):
                yield suite + name
            else:
                suite = name

    def run_case(self, name):
        output = self.gtest(f"--gtest_filter={name}")
        if "[       OK ]" not in output:
            pytest.skip(f"{name} skipped itself")


class TapFile(SuiteFile):
    def run_case(self, _):
        with fresh_database() as database:
            extensions = database.cluster.installation.sharedir / "extension"
            if not (extensions / "pgtap.control").exists():
                # pgTAP is plain SQL, so Debian's copy serves a PostgreSQL that comes without one.
                for file in sorted(Path("/usr/share/postgresql").glob("*/extension/pgtap*")):
                    shutil.copy(file, extensions)
            database.psql("CREATE EXTENSION pgtap")
            database.run("pg_prove", "--failures", "--comments", self.path, cwd=ROOT)


class RegressFile(SuiteFile):
    driver = "regress/pg_regress"

    def run_case(self, name):
        suite = self.path.parents[1]
        expected = suite / "expected" / f"{name}.out"
        accept = self.config.getoption("accept")
        assert accept or expected.exists(), f"{expected} is missing: run with ACCEPT=1, then read it"
        expected.parent.mkdir(exist_ok=True)
        if not expected.exists():
            expected.touch()
        with fresh_database() as database, tempfile.TemporaryDirectory() as output:
            install = database.cluster.installation
            driver = next(install.pkglibdir.glob(f"**/pgxs/src/test/{self.driver}"))
            places = [f"--bindir={install.bindir}", f"--inputdir={suite}", f"--outputdir={output}"]
            try:
                database.run(driver, "--use-existing", f"--dbname={database.name}", *places, name, cwd=ROOT)
            except CommandFailed:
                differences = Path(output, "regression.diffs")
                if not differences.exists():
                    raise
                if not accept:
                    raise AssertionError(differences.read_text(errors="replace")) from None
                shutil.copyfile(Path(output, "results", expected.name), expected)


class IsolationFile(RegressFile):
    driver = "isolation/pg_isolation_regress"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """Fails a test that hangs, so that the rest still run."""
    limit = item.config.getoption("time_limit")

    def give_up(*_):
        raise AssertionError(f"still running after {limit} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(limit)
    yield
    signal.alarm(0)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        failed = {report.nodeid for outcome in ("failed", "error") for report in reporter.stats.get(outcome, [])}
        passed = {report.nodeid for report in reporter.stats.get("passed", [])} - failed
        print(f"{len(passed)} passed, {len(failed)} failed")

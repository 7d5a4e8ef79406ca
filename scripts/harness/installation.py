"""A private copy of a PostgreSQL install tree. The system's own is only ever read."""

from __future__ import annotations

import atexit
import functools
import os
import pwd
import re
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .support import ROOT, run

SUPERUSER = "postgres"

# A Unix socket's whole path must fit in about 100 bytes.
_LONGEST_TEMP_ROOT = 50


def _temp_root() -> Path:
    """The temporary folder, unless it is too deep for a socket or closed to the server's account."""
    preferred = Path(tempfile.gettempdir()).resolve()
    reachable = os.geteuid() != 0 or all(p.stat().st_mode & stat.S_IXOTH for p in (preferred, *preferred.parents))
    return preferred if reachable and len(str(preferred)) <= _LONGEST_TEMP_ROOT else Path("/tmp")


class Installation:
    """PostgreSQL's programs and libraries in a temporary folder, which goes away with this process."""

    def __init__(self, pg_config: str) -> None:
        self.pg_config = pg_config
        version, *folders = run([pg_config, "--version", "--bindir", "--pkglibdir", "--sharedir"]).splitlines()
        self.version = version.split()[1]
        self.major = int(self.version.split(".")[0].split("beta")[0].split("rc")[0])
        self.scratch = Path(tempfile.mkdtemp(prefix="epicenter-", dir=_temp_root()))
        self._reaper = subprocess.Popen(
            ["sh", Path(__file__).with_name("reaper.sh"), self.scratch], stdin=subprocess.PIPE, start_new_session=True
        )
        atexit.register(self.remove)
        self.scratch.chmod(0o755)

        # PostgreSQL finds its libraries relative to its programs, so the copy keeps the layout.
        self.destdir = self.scratch / "root"
        self.bindir, self.pkglibdir, self.sharedir = (self.destdir / folder.lstrip("/") for folder in folders)
        unused = shutil.ignore_patterns("pg_epicenter*", "bitcode", "man", "doc", "*.a")
        for folder, copy in zip(folders, (self.bindir, self.pkglibdir, self.sharedir)):
            shutil.copytree(folder, copy, symlinks=True, ignore=unused, dirs_exist_ok=True)
        if run([self.bindir / "pg_config", "--sharedir"]).strip() != str(self.sharedir):
            self._relocate(folders)
        libraries = filter(None, os.environ.get("EPICENTER_SERVER_PRELOAD", "").split(":"))
        self._preload = [str(shutil.copy(library, self.destdir)) for library in libraries]
        self.open_to_server()

    def _relocate(self, folders: list[str]) -> None:
        """Points conda's programs at the copy as conda does: their paths are fixed, with room to be rewritten."""
        prefix = bytes(self.destdir)
        for program in self.bindir.iterdir():
            if not program.is_symlink():
                image = program.read_bytes()
                for folder in folders:
                    padded = re.escape(folder.encode()) + rb"[^\0]*\0{%d}(?=\0)" % len(prefix)
                    image = re.sub(padded, lambda found: prefix + found[0][: -len(prefix)], image)
                program.write_bytes(image)

    def install_extension(self, source: Path = ROOT) -> None:
        """Runs `make install` into this copy."""
        run(["make", "-s", "-C", source, "install", f"PG_CONFIG={self.pg_config}", f"DESTDIR={self.destdir}"])
        self.open_to_server()

    def open_to_server(self) -> None:
        """Lets the server's account read the copy, whatever the umask was."""
        run(["chmod", "-R", "a+rX", self.destdir])

    def has_extension(self, name: str) -> bool:
        return (self.sharedir / "extension" / f"{name}.control").exists()

    def environment(self) -> dict[str, str]:
        """This process's environment, less whatever could send a program to another server or a proxy."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if (name == "PG_CONFIG" or not name.startswith("PG")) and not name.lower().endswith("_proxy")
        }
        return kept | {"PATH": f"{self.bindir}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "LANGUAGE": ""}

    def as_server(self) -> dict[str, Any]:
        """Options for `subprocess` that run a program as the server's account. PostgreSQL refuses root."""
        environment = self.environment()
        if preload := ":".join(self._preload):
            # PostgreSQL frees nothing at exit, and measures its stack by the address of a local.
            sanitizer = "detect_leaks=0:detect_stack_use_after_return=0:abort_on_error=1:allocator_may_return_null=1"
            environment |= {"LD_PRELOAD": preload, "ASAN_OPTIONS": sanitizer, "UBSAN_OPTIONS": "print_stacktrace=1"}
        options: dict[str, Any] = {"env": environment, "cwd": self.scratch}
        if os.geteuid() == 0:
            account = pwd.getpwnam("nobody")
            environment["HOME"] = str(self.scratch)
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return options

    def server_folder(self, prefix: str) -> Path:
        """A new folder that only the server's account (and root) can enter."""
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=self.scratch))
        account = self.as_server()
        os.chown(folder, account.get("user", -1), account.get("group", -1))
        return folder

    @functools.cached_property
    def empty_data(self) -> Path:
        """A data directory fresh from initdb. Copying it is quicker than making another."""
        data = self.server_folder("initdb-") / "data"
        flags = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", f"--username={SUPERUSER}"]
        run([self.bindir / "initdb", *flags, data], **self.as_server())
        return data

    def remove(self) -> None:
        """Stops every server started from this copy, and deletes it."""
        if self._reaper.poll() is None:
            self._reaper.communicate(b"\n")


@functools.cache
def installation(pg_config: str | None = None) -> Installation:
    """The PostgreSQL that $PG_CONFIG names, with this checkout's extension. Made once a process."""
    copy = Installation(pg_config or os.environ.get("PG_CONFIG") or "pg_config")
    copy.install_extension()
    return copy

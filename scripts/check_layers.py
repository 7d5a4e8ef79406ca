"""Checks that dependencies between the folders of src/ point one way, in C++ includes and in SQL.

Takes the features in order, lowest first.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'#include "([^/"]+)/')
DEFINITION = re.compile(r"CREATE (?:[A-Z]+ )*(?:TABLE|VIEW|FUNCTION|PROCEDURE|TYPE|SEQUENCE)\s+(epicenter\w*\.\w+)")
# A hint may name any public object, so those count only where a statement reads or writes them.
USE = re.compile(r"(epicenter_internal\.\w+)|(?:FROM|JOIN|INTO|UPDATE|PERFORM) (epicenter\.\w+)")
COMMENT = re.compile(r"^\s*(--|//)")

# The few places that ask a higher layer something at run time.
EXEMPT_FILES = {Path("observers/feedback.sql")}  # Observers learn from blackouts and resolved incidents.
EXEMPT_OBJECTS = {
    "epicenter_internal.alerted_name",  # Queries on lineage accept a name that only alerts know.
    "epicenter_internal.clock_running",  # Whatever needs a clock warns when there is none.
}


def allowed_folders(features: list[str]) -> dict[str, set[str]]:
    order = ["core", "pg", *features]
    allowed = {folder: {"install", *order[: place + 1]} for place, folder in enumerate(order)}
    return allowed | {"core": {"core"}, "cli": {"core", "cli"}, "install": {"install", *order}}


def violations(source: Path, features: list[str]) -> Iterator[str]:
    allowed = allowed_folders(features)
    files = {file: file.relative_to(source).parts[0] for file in sorted(source.rglob("*.[chs][pq][pl]"))}
    homes = {name: folder for file, folder in files.items() for name in DEFINITION.findall(file.read_text())}
    for file, folder in files.items():
        if folder not in allowed:
            yield f"{file}: {folder} is not among the Makefile's FEATURES"
            continue
        if file.relative_to(source) in EXEMPT_FILES:
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if COMMENT.match(line):
                continue
            needs = {f"{other}/": other for other in INCLUDE.findall(line)}
            for internal, public in USE.findall(line):
                # The command is a client of the public interface, and the core's messages may quote it.
                name = internal or public
                if name in homes and name not in EXEMPT_OBJECTS and (internal or folder not in ("cli", "core")):
                    needs[name] = homes[name]
            for name, other in needs.items():
                if other not in allowed[folder]:
                    yield f"{file}:{number}: {folder} may not use {other} ({name})"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path("src"), sys.argv[1:])) or None)

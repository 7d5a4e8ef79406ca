"""Records this version under test/releases, for the tests that later versions restore and upgrade it."""

from __future__ import annotations

import gzip
import json
import re

import story
from harness import ROOT, Cluster


def main() -> None:
    with Cluster() as cluster:
        database = story.tell(cluster.create_database())
        version = database.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_epicenter'")
        folder = ROOT / "test" / "releases" / version
        folder.mkdir(parents=True, exist_ok=True)

        # Older releases of psql do not know \restrict.
        dump = re.sub(r"^\\(un)?restrict .*\n", "", database.run("pg_dump", "--no-owner"), flags=re.MULTILINE)
        (folder / "dump.sql").write_text(dump)
        (folder / "readings.json").write_text(json.dumps(story.read(database), indent=1, ensure_ascii=False) + "\n")
        script = cluster.installation.sharedir / "extension" / f"pg_epicenter--{version}.sql"
        (folder / "install.sql.gz").write_bytes(gzip.compress(script.read_bytes(), mtime=0))
    print(f"wrote {folder.relative_to(ROOT)}")


if __name__ == "__main__":
    main()

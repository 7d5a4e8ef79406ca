"""Opens psql in an empty database with the extension, or keeps a server for other programs to use."""

import argparse
import os
import shlex
import signal
import sys
from pathlib import Path

from harness import Cluster, Database


def serve(database: Database, env_file: Path) -> None:
    environment = database.environment() | {"EPICENTER_SERVER_PID": str(os.getpid())}
    names = ["PGHOST", "PGPORT", "PGUSER", "PGDATABASE", "PATH", "EPICENTER_SERVER_PID"]
    env_file.write_text("".join(f"export {name}={shlex.quote(environment[name])}\n" for name in names))
    print(f"Ready. In another shell: . {env_file}; psql\nLog: {database.cluster.folder}/server.log", flush=True)
    print(f"Stop with Ctrl-C, or: kill {os.getpid()}", flush=True)
    ending = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    signal.pthread_sigmask(signal.SIG_BLOCK, ending)
    signal.sigwait(ending)
    env_file.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preload", action="store_true", help="run the background workers")
    parser.add_argument("--serve", type=Path, metavar="FILE", help="write connection variables here, and wait")
    arguments = parser.parse_args()
    with Cluster(preload=arguments.preload) as cluster:
        database = cluster.create_database("scratch")
        if not arguments.serve:
            return database.prompt()
        serve(database, arguments.serve)
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Tells the story of one alert storm on a scratch server, or opens psql in the middle of it."""

import argparse
import sys
import textwrap
from pathlib import Path

from harness import ROOT, Cluster, Database
from harness.support import CommandFailed

EXAMPLES = ROOT / "examples"


def styled(text: str, code: int) -> str:
    return f"\033[{code}m{text}\033[0m" if sys.stdout.isatty() else text


def chapter(title: str, text: str) -> None:
    print(styled(f"── {title} ".ljust(78, "─"), 1) + "\n\n" + textwrap.fill(text, 78) + "\n")


def show(database: Database, query: str, *, table: bool = True) -> None:
    """Prints a statement as it would be typed, and then what psql answers."""
    query = textwrap.dedent(query).strip()
    print(styled("=# " + query.replace("\n", "\n   "), 36))
    layout = ["-P", "linestyle=unicode", "-P", "footer=off"] if table else ["-At"]
    if answer := database.run("psql", "-Xq", *layout, "-c", query).rstrip():
        print("\n" + textwrap.indent(answer, "   "))
    print()


def load(database: Database, manifest: Path | None) -> None:
    """Loads the lineage and inserts the storm."""
    if manifest:
        database.run("epicenter", "import", manifest.absolute())
        if database.psql("SELECT count(*) FROM epicenter.assets") == "0":
            sys.exit(f"{manifest} describes no models or sources. Give the manifest.json in dbt's target folder.")
    for name in ["storm_anywhere.sql"] if manifest else ["warehouse.sql", "storm.sql"]:
        database.psql((EXAMPLES / name).read_text())


def tell_storm(database: Database, incident: str, warehouse: str) -> None:
    assets = database.psql("SELECT count(*) FROM epicenter.assets")
    chapter("1. The storm", f"{warehouse} has {assets} assets. One of them stops loading overnight, and the "
            "monitors report what they see, each with a plain INSERT. Which one broke?")
    show(database, "SELECT asset, kind, severity, message FROM epicenter.alerts ORDER BY id;")

    chapter("2. One incident", "The alerts were grouped along the lineage as they were inserted.")
    show(database, """
        SELECT id, root_asset, owner, alert_count, failing_assets, downstream_count
        FROM epicenter.open_incidents;""")

    chapter("3. One message", "This is what the person on call reads.")
    show(database, f"SELECT epicenter.summary({incident});", table=False)

    chapter("4. How it spread", "The drawing also shows what is downstream but has raised no alert.")
    show(database, f"SELECT epicenter.draw({incident});", table=False)


def tell_recovery(database: Database, incident: str) -> None:
    chapter("5. The fix", "The owner takes the incident and restarts the load, and the root's checks pass. "
            "The incident stays open, because the tables below are still wrong.")
    root = database.psql(f"SELECT quote_literal(root_asset) FROM epicenter.incidents WHERE id = {incident}")
    show(database, f"SELECT epicenter.acknowledge({incident});", table=False)
    show(database, f"SELECT epicenter.clear_alert({root}) AS checks_cleared;")
    show(database, "SELECT id, status, failing_assets FROM epicenter.open_incidents;")

    chapter("6. All clear", "Those tables are rebuilt, and their checks pass too. Nobody has to close the incident: "
            "the next sweep does, which a background worker would run.")
    show(database, """
        INSERT INTO epicenter.alerts (asset, monitor, status)
        SELECT asset, monitor, 'cleared' FROM epicenter.incident_members WHERE firing;""")
    show(database, "SELECT epicenter.sweep() AS incidents_resolved;")
    show(database, f"SELECT id, status, resolution, alert_count FROM epicenter.incidents WHERE id = {incident};")
    show(database, f"""
        SELECT actor, action, detail FROM epicenter.incident_activity
        WHERE incident_id = {incident} AND action <> 'joined';""")
    print("Next: `make psql` opens a prompt in the middle of this storm, and")
    print("`make demo MANIFEST=target/manifest.json` tells it on your own dbt project.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, help="a dbt manifest to use instead of the sample warehouse")
    parser.add_argument("--psql", action="store_true", help="open psql while the incident is open")
    arguments = parser.parse_args()
    manifest = arguments.manifest.expanduser() if arguments.manifest else None

    with Cluster(preload=arguments.psql) as cluster:
        database = cluster.create_database("demo")
        load(database, manifest)
        incident = database.psql("SELECT id FROM epicenter.open_incidents LIMIT 1")
        if arguments.psql:
            print("Thirty alerts have just arrived. This database is removed when you leave. Try:\n")
            print("  TABLE epicenter.open_incidents;")
            print(f"  SELECT epicenter.summary({incident});\n  SELECT epicenter.draw({incident});\n", flush=True)
            return database.prompt()
        tell_storm(database, incident, "Your dbt project" if manifest else "A small shop's warehouse")
        tell_recovery(database, incident)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandFailed as failure:
        sys.exit(str(failure).rstrip())
    except KeyboardInterrupt:
        sys.exit(130)

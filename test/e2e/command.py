"""Runs the epicenter command as a user would: as a role that holds one of the extension's roles and no more."""

import json
import subprocess


def login(db, role):
    """The name of a login role that is a member of epicenter_<role>."""
    name = f"{db.name}_{role}"
    if not db.value("SELECT to_regrole(%s)", [name]):
        db.rows(f"CREATE ROLE {name} LOGIN IN ROLE epicenter_{role}")
    return name


class Command:
    def __init__(self, db, role):
        self.environment = db.environment() | {"PGUSER": login(db, role)}

    def run(self, *arguments, status=0, stdin=b""):
        done = subprocess.run(["epicenter", *map(str, arguments)], env=self.environment, input=stdin,
                              capture_output=True, timeout=60)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def __call__(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def error(self, *arguments, **options):
        done = self.run(*arguments, status=2, **options)
        assert done.stdout == ""
        return done.stderr

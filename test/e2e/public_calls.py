"""A working call of every public function, and a working row for every writable relation, found in the catalog.

A new function is covered once its arguments have a value below.
"""

from dataclasses import dataclass

from harness import ROOT

FIXTURES = ROOT / "test/fixtures"

# Incident 1 is the sample storm, and 2 is on `lonely`. Every destination is in the database, so nothing is sent.
SCENE = """
    INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('core.orders', 'caf' || {accent});
    SELECT epicenter.raise_alert('lonely', 'nulls', 'critical', 'na' || {accent}, column_name => {accent});
    SELECT epicenter.raise_alert('caf' || {accent}, 'freshness', 'critical', repeat({accent}, 5000));
    SELECT epicenter.add_destination('ops', 'notify'), epicenter.add_destination('spare', 'notify');
    SELECT epicenter.set_route('*', 'ops'), epicenter.set_route('growth', 'ops');
    SELECT epicenter.set_operating_hours('growth', 'mon-fri', '09:00', '17:00', 'UTC');
    SELECT epicenter.add_blackout('2100-01-01', '2100-01-02', 'migration');
    SELECT epicenter.mute('growth.cohorts', '2100-01-01', 'noisy');
    SELECT epicenter.allow_grouping('nulls', 'format');
    SELECT epicenter.expect_report('nightly', '1 day');
    CREATE TABLE public.watched AS SELECT n, now() AS at FROM generate_series(1, 10) n;
    CREATE TABLE public.unwatched AS TABLE public.watched;
    GRANT SELECT ON public.watched, public.unwatched TO epicenter_admin;
    SET ROLE epicenter_admin;
    SELECT epicenter.watch('public.watched');
    SELECT epicenter.create_observer('hourly', '{{public.watched}}'), epicenter.add_rule('hourly', 'volume');
    RESET ROLE;
    SELECT epicenter.sweep();"""

SOON = "2099-01-01"

# By "function.argument", then "argument", then type. A function is known by the end of its name too.
VALUES = {
    "id": 1, "into_id": 2, "asset": "core.orders", "column_name": "id", "monitor": "freshness", "kind": "freshness",
    "status": "firing", "severity": "critical", "min_severity": "critical", "page_at": "critical",
    "criticality": "high", "owner": "growth", "pattern": "core.%", "resolution": "fixed", "source": "nightly",
    "from_asset": "raw.orders", "to_asset": "core.orders", "upstream": "raw.orders", "downstream": "core.fresh",
    "old_name": "core.orders", "new_name": "core.sales", "cause": "nulls", "effect": "format", "reach": "both",
    "page_to": "ops", "notify_to": "ops", "kinds": "{freshness}", "time_zone": "UTC", "to_time": "17:00",
    "until": SOON, "expires_at": SOON, "starts_at": SOON, "ends_at": "2100-06-01",
    "metric": "mean", "observer": "hourly", "rule": "volume", "assets": "{public.watched}", "time_column": "at",
    "row_budget": 100000, "times": "{2024-01-01,2024-01-02}", "vals": "{1,2}", "url": "http://127.0.0.1/never-called",
    "destination.name": "spare", "add_destination.name": "new", "type": "notify",
    "observer.name": "hourly", "create_observer.name": "new", "alter_observer.owner": "epicenter_admin",
    "watch.relation": "public.unwatched", "unwatch.relation": "public.watched",
    "unmute.asset": "growth.cohorts", "unmute.monitor": None, "remove_source.scope": None,
    "assert_upstream_healthy.asset": "raw.products", "draw.format": "tree", "format": None, "asset_label": None,
    "import_dbt_manifest.doc": (FIXTURES / "dbt/manifest.json").read_text(),
    "import_dbt_results.doc": (FIXTURES / "dbt/2_test_fails.json").read_text(),
    "import_openlineage.doc": (FIXTURES / "openlineage/night.jsonl").read_text().splitlines()[0],
    "doc": (FIXTURES / "alertmanager/mixed.json").read_text(),
    "text": "word", "bool": "off", "int4": 5, "float8": 50, "jsonb": "{}", "interval": "1 hour", "time": "09:00",
    "timestamptz": "2024-01-01",
}

# Overloads, by the types of their first two arguments.
OVERLOADS = {
    ("configure", "text", "text"): {"name": "grouping", "value": "strict"},
    ("configure", "text", "numeric"): {"name": "max_depth", "value": 5},
    ("configure", "text", "bool"): {"name": "infer_causes"},
    ("configure", "text", "interval"): {"name": "flap_window"},
    ("set_operating_hours", "text", "text"): {"days": "mon-fri"},
    ("set_operating_hours", "text", "_text"): {"days": "{mon,tue}"},
    ("set_operating_hours", "text", "_int4"): {"days": "{1,2}"},
}

# The scene has nothing for these to act on, so their answer is an error of this class.
REFUSED = {"withdraw_cause": "55"}

ROLES = "unnest('{epicenter_reader,epicenter_reporter,epicenter_importer,epicenter_responder,epicenter_admin}'::text[])"

TARGETS = f"""
    SELECT proname::text, true, coalesce(proargnames[:pronargs], '{{}}'),
           ARRAY(SELECT (SELECT typname::text FROM pg_type WHERE oid = type) FROM unnest(proargtypes) type),
           (SELECT role FROM {ROLES} role WHERE has_function_privilege(role, pg_proc.oid, 'EXECUTE') LIMIT 1)
    FROM pg_proc WHERE pronamespace = 'epicenter'::regnamespace AND prokind = 'f'
    UNION ALL
    SELECT relname::text, false, array_agg(attname::text ORDER BY attnum), array_agg(typname::text ORDER BY attnum),
           role
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 JOIN pg_type t ON t.oid = atttypid,
         LATERAL (SELECT role FROM {ROLES} role WHERE has_any_column_privilege(role, c.oid, 'INSERT') LIMIT 1) lowest
    WHERE relnamespace = 'epicenter'::regnamespace AND has_column_privilege(role, c.oid, attnum, 'INSERT')
    GROUP BY relname, role
    ORDER BY 1, 4"""

READABLE = """
    SELECT 'epicenter.' || relname FROM pg_class
    WHERE relnamespace = 'epicenter'::regnamespace AND relkind IN ('r', 'v') ORDER BY 1"""


def literal(value):
    return "NULL" if value is None else f"$value${value}$value$"


@dataclass
class Call:
    name: str
    is_function: bool
    arguments: list
    types: list
    least_role: str

    def __str__(self):
        return f"{self.name}({', '.join(self.types)})"

    def usual(self, argument, type_name):
        overload = OVERLOADS.get((self.name, *self.types[:2]), {})
        known = VALUES | overload
        for key in (f"{self.name}.{argument}", f"{self.name.split('_')[-1]}.{argument}", argument, type_name):
            if key in known:
                return literal(known[key])
        raise KeyError(f"give {argument} of {self} a value in {__name__}.VALUES")

    def sql(self, **expressions):
        """The statement, with some arguments replaced. Its own text depends on nothing in the search path."""
        values = ", ".join(
            f"({expressions.get(argument) or self.usual(argument, type_name)})::pg_catalog.{type_name}"
            for argument, type_name in zip(self.arguments, self.types))
        if self.is_function:
            return f"SELECT epicenter.{self.name}({values})"
        return f"INSERT INTO epicenter.{self.name} ({', '.join(self.arguments)}) VALUES ({values})"


def set_scene(database, accent="chr(233)"):
    """Fills the database so that every call has something to act on. Returns the calls."""
    for name in ("warehouse.sql", "storm.sql"):
        database.psql((ROOT / "examples" / name).read_text())
    database.psql(SCENE.format(accent=accent))
    with database.connect(client_encoding="UTF8") as connection:
        return [Call(*row) for row in connection.execute(TARGETS)]


def read_everything(database):
    """A script that reads every view, and every report on each open incident."""
    with database.connect(client_encoding="UTF8") as connection:
        views = [f"TABLE {name}" for name, in connection.execute(READABLE)]
    reports = "epicenter.summary(id), epicenter.draw(id), epicenter.recovery_plan(id), epicenter.why(root_asset)"
    return "; ".join([*views, f"SELECT {reports} FROM epicenter.open_incidents"])

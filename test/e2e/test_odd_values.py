"""Every public function and writable relation, given odd values: a result or a clear error, and never a crash."""

import psycopg
import pytest

from public_calls import REFUSED, literal, read_everything, set_scene

HUGE = "repeat('x', 1500000)"
DEEP = "repeat('[', 3000) || repeat(']', 3000)"


def literals(*values):
    return [literal(value) for value in values]


DOCUMENTS = [*literals("null", "[]", "{}", '{"": null}'), DEEP, f"json_build_object('url', {HUGE})"]

# SQL expressions, by type. chr(233) is a letter in UTF8 and LATIN1, and an invalid byte in SQL_ASCII.
ODD = {
    "text": [*literals("", " ", "'\"\\%s;.", "{}"), HUGE, "repeat(chr(233), 900)", "chr(27) || chr(10)"],
    "json": DOCUMENTS,
    "jsonb": DOCUMENTS,
    "bool": literals("on"),
    "int4": literals(0, -1, 2**31 - 1, -2**31),
    "int8": literals(0, -1, 2**63 - 1, -2**63),
    "numeric": literals("NaN", "Infinity", "-0.5", "1e1000"),
    "float8": literals("NaN", "Infinity", "-Infinity", "1.7e308", "-1"),
    "timestamptz": literals("infinity", "-infinity", "294276-12-31", "4713-01-01 BC"),
    "interval": literals("0", "-1 day", "1 microsecond", "178000000 years", "-178000000 years"),
    "time": literals("00:00", "24:00"),
    "regclass": literals("0", "4000000000", "pg_catalog.pg_authid", "epicenter.alerts_pkey"),
    "_text": [*literals("{}", "{NULL}", '{""}', "{{a},{b}}"), f"ARRAY[{HUGE}]", "array_fill('x'::text, '{20000}')"],
    "_int4": literals("{}", "{NULL}", "{-1}", "{2147483647}", "{{1},{2}}"),
    "_float8": literals("{}", "{NULL,NULL}", "{NaN,Infinity}", "{1.7e308,-1.7e308}", "{{1},{2}}"),
    "_timestamptz": literals("{}", "{NULL,NULL}", "{-infinity,infinity}", '{"4713-01-01 BC",294276-01-01}'),
}

# States that mean the value got past our checks and broke something further in.
UNCLEAR = {
    "23502": "a NOT NULL constraint", "23514": "a CHECK constraint", "42601": "syntax", "42883": "a missing function",
    "22P05": "our own text does not fit the encoding", "57014": "it ran too long",
}

# Where a huge text is no fault: a message is cut, and the others are only looked up.
UNLIMITED = {"alerts.message", "raise_alert.message", "clear_alert.message", "blast_radius.column_name",
             "upstream.column_name", "import_alertmanager.asset_label", "import_document.asset_label"}


def fault_in(error):
    """Why an error is not a clear one, or None."""
    said = error.diag
    if not said.sqlstate or said.sqlstate.startswith("XX"):
        return "internal error"
    if len(str(error)) > 5000:
        return "the message is huge"
    if "epicenter_internal" in said.message_primary:
        return "it names our internals"
    return UNCLEAR.get(said.sqlstate)


def attempt(connection, call, statement, afterwards):
    """Makes the call as its least role and rolls it back. Returns (error of the call, error of what follows)."""
    with connection.transaction(force_rollback=True):
        try:
            connection.execute(f"SET LOCAL ROLE {call.least_role}; {statement}")
        except psycopg.Error as error:
            return error, None
        try:
            if connection.execute("SELECT pg_current_xact_id_if_assigned() IS NOT NULL").fetchone()[0]:
                connection.execute(f"RESET ROLE; {afterwards}")
        except psycopg.Error as error:
            return None, error
    return None, None


def faults_with(database, odd, afterwards=None):
    calls = set_scene(database, "chr(195) || chr(169)" if database.name == "SQL_ASCII" else "chr(233)")
    faults = []
    with database.connect(client_encoding=database.name, options="-c statement_timeout=60s") as connection:
        everything = f"SELECT epicenter.sweep(); {read_everything(database)}"
        connection.execute(everything)
        for call in calls:
            refusal, later = attempt(connection, call, call.sql(), afterwards or everything)
            assert not later, f"after {call}: {later}"
            assert not refusal or refusal.sqlstate[:2] == REFUSED.get(call.name), f"{call}: {refusal}"
            for argument, type_name in zip(call.arguments, call.types):
                for value in odd(type_name):
                    refusal, later = attempt(connection, call, call.sql(**{argument: value}), afterwards or everything)
                    assert not connection.broken, f"{call} crashed on {argument} => {value}"
                    if later:
                        why = "it is accepted, and breaks what follows"
                    elif refusal:
                        why = fault_in(refusal)
                    else:
                        why = HUGE in value and f"{call.name}.{argument}" not in UNLIMITED and "it has no limit"
                    if why:
                        faults.append(f"{call} {argument} => {value}: {why}: {str(later or refusal)[:150]!r}")
    return faults


def all_odd_values(type_name):
    return ["NULL", *ODD[type_name]]


def accented_text(type_name):
    return ["repeat(chr(233), 900)", HUGE] if type_name == "text" else []


@pytest.mark.parametrize("encoding, odd", [("UTF8", all_odd_values), ("LATIN1", accented_text),
                                           ("SQL_ASCII", accented_text)])
def test_odd_values(cluster, encoding, odd):
    faults = faults_with(cluster.create_database(encoding, encoding=encoding), odd, "SELECT epicenter.sweep()")
    assert not faults, "\n".join(faults)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1", "SQL_ASCII"])
def test_no_accepted_value_breaks_a_view_or_report(cluster, encoding):
    faults = faults_with(cluster.create_database(encoding, encoding=encoding), all_odd_values)
    assert not faults, "\n".join(faults)

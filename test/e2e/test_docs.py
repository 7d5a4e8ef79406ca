"""The documentation's examples run, its links lead somewhere, and the reference is whole."""

import re

import pytest

from harness import ROOT
from doc_pages import PAGES, sql_blocks

PUBLIC_OBJECTS = """
    SELECT relname::text, obj_description(oid, 'pg_class'),
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0)
    FROM pg_class WHERE relnamespace = 'epicenter'::regnamespace AND relkind IN ('r', 'v', 'm', 'p')
    UNION ALL
    SELECT typname::text, obj_description(pg_type.oid, 'pg_type'),
           ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = typrelid)
    FROM pg_type LEFT JOIN pg_class ON pg_class.oid = typrelid
    WHERE typnamespace = 'epicenter'::regnamespace AND (relkind = 'c' OR typtype IN ('d', 'e'))
    UNION ALL
    SELECT proname::text, obj_description(oid, 'pg_proc'), coalesce(proargnames, '{}')
    FROM pg_proc WHERE pronamespace = 'epicenter'::regnamespace
    UNION ALL
    SELECT name, description, '{}' FROM epicenter.settings"""


def page_name(page):
    return str(page.relative_to(ROOT))


def code_words(page):
    """The words that a page sets as code or in a heading."""
    spans = re.findall(r"```.*?```|`[^`]+`|^#+ [^\n]*", page.read_text(), re.DOTALL | re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(spans)))


@pytest.mark.parametrize("page", [page for page in PAGES if sql_blocks(page)], ids=page_name)
def test_examples_run(cluster, page, tmp_path):
    script = "\n".join(sql_blocks(page))
    # The shared server has no workers, so only these calls could reach an address that an example names.
    sends = re.search(r"CALL\s+(epicenter\.)?tick\b|test_destination", script, re.IGNORECASE)
    names_service = re.search(r"https?://|'(slack|pagerduty)'", script)
    assert not (sends and names_service), f"mark the block with {sends[0]} as `sql no-run`"

    database = cluster.create_database(extension="CREATE EXTENSION pg_epicenter" not in script)
    database.run("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "--echo-errors", input=script, cwd=tmp_path)


def test_links_lead_to_files():
    broken = [
        f"{page_name(page)}: {target}"
        for page in PAGES
        for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_every_public_object_and_setting_has_a_comment(db):
    assert [name for name, comment, _ in db.rows(PUBLIC_OBJECTS) if not comment] == []


def test_reference_names_every_object_setting_column_and_argument(db):
    pages = [code_words(page) for page in ROOT.glob("docs/reference/*.md")]
    missing = []
    for name, _, parts in db.rows(PUBLIC_OBJECTS):
        gaps = [sorted(set(parts) - words - {""}) for words in pages if name in words]
        if not gaps:
            missing.append(name)
        else:
            missing += [f"{name}: {part}" for part in min(gaps, key=len)]
    assert not missing, "not in docs/reference:\n" + "\n".join(missing)

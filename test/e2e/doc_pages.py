"""Reads the project's documentation."""

import re
import textwrap

from harness import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]


def sql_blocks(page):
    """The page's ```sql blocks, without those marked `sql no-run`."""
    blocks = re.findall(r"^ *```sql *\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [textwrap.dedent(block) for block in blocks]

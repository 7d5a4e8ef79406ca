"""Draws docs/images/speed.svg from the first table of docs/benchmarks.md."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
LEFT, DECADE, ROW = 400, 150, 26


def position(times: float) -> float:
    return round(LEFT + DECADE * math.log10(times), 1)


def main() -> None:
    first_table = re.findall(r"(?:^\|.*\n)+", (DOCS / "benchmarks.md").read_text(), re.MULTILINE)[0]
    rows = re.findall(r"^\| (.+?) \| (.+?) \| \**([\d.]+)x\** \| (\d+)x \|$", first_table, re.MULTILINE)
    bottom = ROW * (len(rows) + 1)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 {bottom + 30}" font-family="sans-serif" '
             'font-size="13">', '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="{LEFT}" y="16">Times as fast, on a log scale. The black mark is the target.</text>']
    for times in (1, 10, 100):
        parts.append(f'<path d="M{position(times)} {ROW}V{bottom}" stroke="#ccc"/>'
                     f'<text x="{position(times)}" y="{bottom + 18}" text-anchor="middle">{times}x</text>')
    for number, (work, rival, ratio, target) in enumerate(rows, 1):
        top, end, mark = ROW * number + 4, position(float(ratio)), position(float(target))
        colour = "#2b6cb0" if end >= mark else "#dd6b20"
        parts.append(f'<text x="{LEFT - 8}" y="{top + 13}" text-anchor="end">{escape(f"{work}: {rival}")}</text>'
                     f'<rect x="{LEFT}" y="{top}" width="{end - LEFT:.1f}" height="17" fill="{colour}"/>'
                     f'<path d="M{mark} {top - 2}v21" stroke="black" stroke-width="2"/>'
                     f'<text x="{max(end, mark) + 6}" y="{top + 13}">{ratio}x</text>')
    (DOCS / "images/speed.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()

"""Rewrites the parameter tables in docs/ from the parameters' declarations."""

from __future__ import annotations

from pathlib import Path
import re

from sightline_core.parameters import NodeParameters, specs, StreamParameters
from sightline_tools.vehicle import NODES

DOCS = Path(__file__).resolve().parents[1] / 'docs'
KINDS = {**NODES, 'camera': StreamParameters, 'node': NodeParameters}
TABLE = re.compile(r'(<!-- parameters: (\w+) -->\n)(?:\|.*\n)*')


def _table(found: re.Match[str]) -> str:
    rows = ['| Parameter | Default | Allowed | Meaning |', '|---|---|---|---|']
    for name, spec in specs(KINDS[found[2]]).items():
        default = f'`{str(spec.default).lower()}`' if spec.default != '' else ''
        rows.append(f'| `{name}` | {default} | {spec.allowed} | {spec.description} |')
    return found[1] + '\n'.join(rows) + '\n'


def with_tables(page: str) -> str:
    return TABLE.sub(_table, page)


if __name__ == '__main__':
    for path in DOCS.glob('*.md'):
        path.write_text(with_tables(path.read_text(encoding='utf-8')), encoding='utf-8')

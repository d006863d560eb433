"""The `sightline_check` fixture: `sightline check` in your own test suite."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption('--sightline-update', action='store_true', help="rewrite Sightline's baselines")


@pytest.fixture
def sightline_check(request: pytest.FixtureRequest, tmp_path: Path) -> Callable[..., None]:
    """Call it with a bag, a baseline and, by keyword, `vehicle`, `only`, `settings`, `fps` or `segmentation`."""
    from sightline_tools.offline.job import Options
    from sightline_tools.regression.check import check

    def run(bag: str | Path, baseline: str | Path, **options: Any) -> None:
        update = request.config.getoption('--sightline-update')
        if failures := check(Path(bag), Path(baseline), Options(**options), tmp_path, update):
            pytest.fail('\n'.join(failures).replace('--update', '--sightline-update'), pytrace=False)

    return run

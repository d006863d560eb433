import pytest

from support.live import bench_in


@pytest.fixture
def bench(tmp_path):
    with bench_in(tmp_path) as bench:
        yield bench

from concurrent.futures import ThreadPoolExecutor
import csv
import os
import signal
import time

from distributed import LocalCluster

from sightline_tools.offline.job import Options
from sightline_tools.scan import scan, scan_one
from support.bags import frames, write_ros2


def test_twenty_bags_give_the_results_of_single_runs_though_a_worker_is_killed(bump_bag, sightline, tmp_path):
    bags = [write_ros2(tmp_path / f'bag{index}', frames(3 + index)[index:]) for index in range(18)] + [bump_bag]
    (corrupt := tmp_path / 'corrupt.mcap').write_bytes(b'\x89MCAP0\r\n and no more')
    out, local = tmp_path / 'out', {'host': '127.0.0.1', 'dashboard_address': '127.0.0.1:0'}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, ThreadPoolExecutor(1) as pool:
        scanning = pool.submit(scan, [*bags, corrupt], Options(), out, cluster.scheduler_address, None, 1)
        while not (scanning.done() or list(out.glob('results/*.json'))):
            time.sleep(0.02)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert not scanning.done()
        scanning.result(240)
    table = (out / 'fleet.csv').read_text()
    rows = {row['bag']: row for row in csv.DictReader(table.splitlines())}
    assert next(iter(rows)) == str(bump_bag) and len(rows) == 20
    assert rows[str(corrupt)]['verdict'].startswith('error: ')
    for bag in bags:
        (alone,), _ = scan_one(bag, Options(), 0)
        assert rows[str(bag)] == {key: str(alone[key]) for key in rows[str(bag)]}
    assert len(list(out.glob('images/*.png'))) == 19
    status, printed, _ = sightline('scan', *bags, corrupt, '--out', out, '--export', 1)
    assert status == 0 and '19 of them done before' in printed and (out / 'fleet.csv').read_text() == table

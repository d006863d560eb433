"""`sightline check`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
import shutil
import tempfile
from xml.etree import ElementTree

from sightline_core.errors import SightlineError
from sightline_core.files import write_atomically
from sightline_tools.offline.job import Job, Options
from sightline_tools.offline.outcome import Outcome
from sightline_tools.offline.output import progress, say
from sightline_tools.regression import baseline
from sightline_tools.regression.compare import Difference, differences, TOLERANCES

Cases = dict[tuple[str, str], list[Difference]]


def _outcomes(job: Job) -> Iterator[Outcome]:
    usable = False
    with progress(job.frame_count, job.source.path.name) as bar:
        for outcome in job:
            usable |= outcome.frame is not None
            bar.update()
            yield outcome
    for note in job.source.notes:
        say(f'note: {note}')
    if not usable:
        raise SightlineError(f'{job.source.path}: no frame could be used')


def _write_junit(path: Path, name: str, cases: Cases) -> None:
    failed = sum(map(bool, cases.values()))
    suite = ElementTree.Element('testsuite', name=f'sightline.{name}', tests=str(len(cases)), failures=str(failed))
    for (camera, quantity), found in cases.items():
        case = ElementTree.SubElement(suite, 'testcase', classname=f'{name}.{camera}', name=quantity)
        if found:
            ElementTree.SubElement(case, 'failure', message=str(found[0])).text = '\n'.join(map(str, found[:100]))
    write_atomically(path, ElementTree.tostring(suite, 'utf-8', xml_declaration=True))


def check(
    bag: Path, file: Path, options: Options, out: Path, update: bool = False, junit: Path | None = None
) -> list[str]:
    """Return a line for each quantity that differs, and none if the bag passes."""
    job = Job(bag, options)
    if update:
        baseline.save(baseline.digest(job, _outcomes(job)), file)
        return []
    expected, lines = baseline.load(file), []
    with tempfile.TemporaryDirectory(prefix='sightline-') as pictures:
        found = baseline.digest(job, _outcomes(job), Path(pictures))
        cases: Cases = defaultdict(list)
        for name, camera in found['cameras'].items():
            seen = {quantity for second in camera['seconds'] for quantity in second}
            cases.update({(name, q): [] for q in (*TOLERANCES, 'alignment', 'alerts') if q in seen or q == 'alerts'})
        for difference in sorted(differences(expected, found), key=lambda difference: -difference.excess):
            cases[difference.camera, difference.quantity].append(difference)
        _write_junit(junit or out / 'junit.xml', file.stem, cases)
        for worst, *others in filter(None, cases.values()):
            lines.append(f'FAILED {worst}' + f', and {len(others)} more' * bool(others))
            if (picture := Path(pictures, f'{worst.camera}-{worst.second}s.jpg')).exists():
                out.mkdir(parents=True, exist_ok=True)
                lines[-1] += f'; see {shutil.copyfile(picture, out / picture.name)}'
    changed = [role for role, crc in found['weights'].items() if expected.get('weights', {}).get(role) != crc]
    if lines and changed:
        lines.append(f"The weights differ from the baseline's: {', '.join(changed)}.")
    return [*lines, 'If the change is meant, run again with --update.'] if lines else []

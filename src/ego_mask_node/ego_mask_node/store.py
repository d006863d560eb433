"""Keeps one camera's reference, in memory and on disk."""

from __future__ import annotations

import os
from pathlib import Path
import shutil

from ego_mask_node.reference import Reference
from sightline_core.alerts import Alerts
from sightline_core.errors import SightlineError
from sightline_core.schedule import Schedule

RETRY_S = 10.0


def default_state_folder() -> Path:
    return Path(os.environ.get('ROS_HOME') or Path.home() / '.ros') / 'sightline'


def reference_path(state: Path, vehicle: str, camera: str) -> Path:
    return state / vehicle / f'{camera}.json'


class ReferenceStore:
    """A stored reference is replaced only after `discard`, and only by a whole new one."""

    def __init__(self, path: Path | None, alerts: Alerts) -> None:
        self.path, self._alerts = path, alerts
        self.reference: Reference | None = None
        self.unreadable = self._unsaved = self._keep_copy = False
        self._retry = Schedule(RETRY_S)
        try:
            if path and (path.exists() or path.is_symlink()):
                self.reference = Reference.load(path)
        except (SightlineError, OSError) as error:
            self.unreadable = True
            alerts.raise_('bad_reference', f'{error}. Restore the file, or call the service ego/relearn')

    def discard(self) -> None:
        self.reference, self.unreadable, self._unsaved, self._keep_copy = None, False, False, True
        self._alerts.clear('bad_reference', 'a new reference is being learned')

    def adopt(self, reference: Reference) -> None:
        self.reference, self._unsaved = reference, True
        self._retry.restart()

    def save_if_due(self, time_s: float) -> None:
        if not (self.path and self.reference and self._unsaved and self._retry.due(time_s)):
            return
        try:
            if self._keep_copy and self.path.exists():
                shutil.copyfile(self.path, self.path.with_suffix('.json.previous'))
            self.reference.save(self.path)
        except OSError as error:
            text = f'{self.path}: {error.strerror}. The reference is in use, but will not survive a restart'
            self._alerts.raise_('reference_not_saved', text)
        else:
            self._unsaved = False
            self._alerts.clear('reference_not_saved', f'saved {self.path}')

"""The ego algorithm: the mask, refined from the drive, and the camera's alignment."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ego_mask_node.alignment import ALIGNED, Alignment, AlignmentState, Finding, MISALIGNED
from ego_mask_node.body import EgoBody
from ego_mask_node.evidence import Average, chances_of, edge_field, Glance, glance, ridges, rows_near, working_size
from ego_mask_node.matching import Match, Matcher
from ego_mask_node.outline import Outline, trace
from ego_mask_node.parameters import EgoParameters
from ego_mask_node.reference import Reference
from ego_mask_node.store import ReferenceStore
from sightline_core.alerts import WARN
from sightline_core.algorithm import Algorithm
from sightline_core.frame import Frame
from sightline_core.schedule import Schedule

LEARNING_S = 3.0  # Of driving, before the reference is taken.
SETTLED_S = 10.0  # Of driving, after which the network runs once a second and the mask changes slowly.
SETTLED_REFINE_S = 4.0
DRIVE_MEMORY_S, RECENT_MEMORY_S = 30.0, 1.0
STILL_WEIGHT = 0.01  # Standing still is no evidence: it only holds the place until the vehicle drives.
LEAST_BODY_SHARE = 0.01
SURELY_SCENE = 0.75  # Edges are gathered near what has a lower chance of being scene.
CHANGED_SHARE = 0.0005  # Of the picture must differ before a mask is published again.
MATCH_SCORE, LOST_IOU, LIT_LEVEL = 0.3, 0.7, 40


@dataclass(frozen=True)
class EgoResult:
    ego: EgoBody | None  # Set when it is due or has changed.
    alignment: Alignment


class EgoMonitor(Algorithm[EgoResult]):
    """With no `reference_file`, the reference lives in memory only."""

    def __init__(self, parameters: EgoParameters | None = None, reference_file: Path | None = None) -> None:
        super().__init__()
        self.parameters = parameters = parameters or EgoParameters()
        self.network = self.open_network('ego', parameters.weights, parameters)
        self.body: EgoBody | None = None
        self._store = ReferenceStore(reference_file, self.alerts)
        self._state = AlignmentState(self.alerts, parameters.hold_s)
        self._check, self._publish = Schedule(1 / parameters.check_hz), Schedule(parameters.interval_s)
        self._vote, self._refine = Schedule(1.0), Schedule(1.0)
        self._votes, self._edges = Average(DRIVE_MEMORY_S), Average(DRIVE_MEMORY_S)
        self._recent_votes, self._recent_edges = Average(RECENT_MEMORY_S), Average(RECENT_MEMORY_S)
        self._matcher: Matcher | None = None
        self._glance: Glance | None = None
        self._checked_s = self._voted_s = 0.0
        self._size, self._epoch, self._rows = (0, 0), 0, slice(0, 0)
        self._masked_at_deg = np.zeros(3)

    def relearn(self) -> None:
        """Take the camera's present position as right."""
        self._store.discard()
        self._matcher = None
        self._forget_drive()

    def refresh(self) -> EgoBody | None:
        """Return the body from all the evidence so far: at shutdown, or on request."""
        if self._votes.weight_s:
            self.body = EgoBody.of(self._outline(), self._votes.value, self._size)
        return self.body

    def lose_sight(self) -> EgoResult:
        self._recent_edges.forget()
        self._glance = None
        self._state.update(Finding.NO_FRAMES, self._checked_s)
        return EgoResult(None, Alignment(self._state.state, self._state.cause.value))

    def idle_s(self, time_s: float) -> float:
        return self._check.left_s(time_s)

    def process(self, frame: Frame) -> EgoResult | None:
        if frame.size != self._size:
            self._start(frame)
        if not self._check.due(frame.time_s):
            return None
        seen = self._glance = glance(frame, self._glance if frame.epoch == self._epoch else None)
        step_s = min(max(frame.time_s - self._checked_s, 1 / self.parameters.check_hz), 1.0)
        self._checked_s, self._epoch = frame.time_s, frame.epoch
        self._gather(frame, seen, step_s)
        alignment = self._judge(frame, seen)
        self._store.save_if_due(frame.time_s)
        return EgoResult(self._body_if_due(frame), alignment)

    def _start(self, frame: Frame) -> None:
        self._size, self._glance, self.body = frame.size, None, None
        self._recent_edges.forget()
        self._forget_drive()
        self._check.restart()

    def _forget_drive(self) -> None:
        self._votes.forget()
        self._edges.forget()
        self._refine.restart()

    def _gather(self, frame: Frame, seen: Glance, step_s: float) -> None:
        self._take_votes(frame, seen, step_s)
        if seen.usable:
            edges = edge_field(seen.picture, seen.level, self._rows)
            self._recent_edges.add(edges, step_s)
            if seen.moving:
                self._edges.add(edges, step_s)

    def _take_votes(self, frame: Frame, seen: Glance, step_s: float) -> None:
        settling = seen.moving and self._edges.weight_s + step_s < SETTLED_S
        if self._vote.due(frame.time_s) or settling or not self._votes.weight_s:
            weight_s, self._voted_s = min(max(frame.time_s - self._voted_s, step_s), 1.0), frame.time_s
            chances = chances_of(self.network(image=frame.resized(self.network.size))['logits'])
            self._recent_votes.add(chances, 2 * weight_s)
            if seen.moving or not self._edges.weight_s:
                self._votes.add(chances, weight_s * (1 if seen.moving else STILL_WEIGHT))
            self._rows = self._body_rows()

    def _body_rows(self) -> slice:
        size, reference = working_size(self._size), self._store.reference
        scenes = (votes.value[..., 0].min(1) for votes in (self._votes, self._recent_votes) if votes.weight_s)
        heights = [np.flatnonzero(scene < SURELY_SCENE) * size[1] / len(scene) for scene in scenes]
        return rows_near(np.concatenate(heights + ([reference.points[:, 1]] if reference else [])), size)

    def _outline(self) -> Outline:
        edges = ridges(self._edges.value, self._rows) if self._edges.weight_s > 0.9 else None
        return trace(self._votes.value, working_size(self._size), edges, min(self._edges.weight_s / LEARNING_S, 1))

    def _body_if_due(self, frame: Frame) -> EgoBody | None:
        on_schedule = self._publish.due(frame.time_s)
        self._refine.period_s = 1.0 if self._edges.weight_s < SETTLED_S else SETTLED_REFINE_S
        if not self._votes.weight_s or not (self._refine.due(frame.time_s) or on_schedule):
            return None
        outline = self._outline()
        if self.body and not on_schedule:
            differs = outline.blocked != self.body.outline.blocked
            if differs.mean() < CHANGED_SHARE:
                return None
        self.body = EgoBody.of(outline, self._votes.value, frame.size)
        return self.body

    def _learn(self) -> Finding:
        if self._store.unreadable:
            return Finding.NO_REFERENCE
        if (self._votes.value[..., 1] > 0.5).mean() < LEAST_BODY_SHARE:
            return Finding.NO_BODY
        if self._edges.weight_s >= LEARNING_S and (reference := Reference.learn(self._outline(), self._edges.value)):
            self._store.adopt(reference)
        return Finding.LEARNING

    def _body_is_gone(self, reference: Reference, seen: Glance) -> bool:
        """Whether the network misses the body where there is light enough to see it."""
        then = reference.body_mask()
        now = cv2.resize(self._recent_votes.value[..., 1], reference.size) > 0.5
        rim = cv2.morphologyEx(cv2.resize(then, seen.grey.shape[::-1]), cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
        lit = rim.any() and LIT_LEVEL < np.median(seen.grey[rim]) < 245
        return bool(lit and (now & (then > 0)).sum() < LOST_IOU * (now | (then > 0)).sum())

    def _compare(self, frame: Frame, reference: Reference, seen: Glance) -> tuple[Finding, Match | None]:
        if reference.size != working_size(frame.size):
            text = 'the reference is for pictures of another shape. Go back to that, or call the service ego/relearn'
            self.alerts.raise_('bad_reference', text, WARN)
            return Finding.NO_REFERENCE, None
        self.alerts.clear('bad_reference', 'the pictures fit the reference again')
        if self._matcher is None or self._matcher.camera != frame.camera:
            self._matcher = Matcher(reference, frame.camera)
        match = self._matcher.match(ridges(self._recent_edges.value, self._rows), frame.time_s)
        if match.score < MATCH_SCORE:
            return Finding.BODY_LOST if self._body_is_gone(reference, seen) else Finding.UNCLEAR, None
        excess = max(
            match.shift_px / reference.size[1] / self.parameters.max_shift,
            float(np.linalg.norm(match.turn_deg)) / self.parameters.max_angle_deg,
        )
        if excess > 1 and match.distinct:
            return Finding.MOVED, match
        # An alarm clears only well inside the limit, so that a camera at the limit does not flicker.
        if self._state.alarm and excess > 0.7:
            return Finding.MOVED if match.distinct else Finding.UNCLEAR, match
        return Finding.IN_PLACE, match

    def _judge(self, frame: Frame, seen: Glance) -> Alignment:
        match, figures, before = None, [], self._state.state
        if not seen.usable:
            finding = Finding.TOO_DARK
        elif self._store.reference:
            finding, match = self._compare(frame, self._store.reference, seen)
        else:
            finding = self._learn()
        if match:
            figures = [match.shift_px * max(frame.size) / max(working_size(frame.size))]
            figures += match.turn_deg.tolist() if frame.camera else []
        self._state.update(finding, frame.time_s, f' by {figures[0]:.0f} px' if figures else '')
        state, turn_deg = self._state.state, match.turn_deg if match else self._masked_at_deg
        moved_again = state == MISALIGNED and np.linalg.norm(turn_deg - self._masked_at_deg) > 1.0
        if moved_again or {before, state} == {ALIGNED, MISALIGNED} or before != state == MISALIGNED:
            self._masked_at_deg = turn_deg
            self._forget_drive()
            self._gather(frame, seen, 1 / self.parameters.check_hz)
        return Alignment(state, self._state.cause.value, *figures)

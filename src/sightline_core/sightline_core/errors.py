"""Errors that the user can act on."""

from __future__ import annotations

from collections.abc import Iterable
import difflib


class SightlineError(ValueError):
    """Its text is one line that names the cause."""


class BadFrameError(SightlineError):
    """One frame cannot be used. The stream goes on."""


def unknown(what: str, given: object, known: Iterable[str]) -> str:
    """Word the complaint about a mistyped name, with the nearest right one."""
    names = list(known)
    nearest = difflib.get_close_matches(str(given).lower(), names, 1, 0.5)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f'choose from: {", ".join(names) or "none"}'
    return f'unknown {what} {given!r}; {hint}'

"""Results as plain data. A result's fields are those of its message, and of its entry in frames.jsonl."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
import math
from typing import Any

import numpy as np


def public_fields(result: Any) -> dict[str, Any]:
    """Fields declared with `repr=False` hold pictures and the like, and are not part of the message."""
    return {entry.name: getattr(result, entry.name) for entry in fields(result) if entry.repr}


def plain(value: Any) -> Any:
    """Return what JSON can hold. NaN, which marks an absent value, becomes None."""
    if isinstance(value, np.ndarray):
        return np.round(value.astype(float), 2).tolist()
    if isinstance(value, float):
        return round(value, 5) if math.isfinite(value) else None
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return {name: plain(item) for name, item in public_fields(value).items()}
    return value

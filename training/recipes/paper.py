"""What the papers' recipes share."""

from __future__ import annotations

from collections.abc import Sequence
import math

from training.data.samples import Source
from training.recipe import Recipe, Setup


class PaperRecipe(Recipe):
    """Counts its length in epochs, and takes a smaller `size` for machines with no GPU."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        width, _, height = self.options['size'].partition('x')
        if not (width.isdecimal() and height.isdecimal()) or int(width) % 32 or int(height) % 32:
            raise ValueError(f'size={self.options["size"]}: expected WIDTHxHEIGHT, both multiples of 32')
        self.size = int(width), int(height)

    def train_for(self, epochs: int, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.steps = math.ceil(epochs * sum(len(source.samples) for source in sources) / self.batch_size)

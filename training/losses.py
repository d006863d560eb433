"""Losses that several recipes share."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from training.data.samples import IGNORE

# Pole, traffic light, sign, person, rider, bus, train, motorcycle, bicycle.
SMALL_CLASSES = [5, 6, 7, 11, 12, 15, 16, 17, 18]
# Rare classes count more, roughly by the fourth root of their rarity in street scenes.
CLASS_WEIGHTS = [0.5, 1, 0.6, 2, 2, 2.5, 3, 2.5, 0.6, 1.6, 0.8, 2, 3.5, 0.9, 2.5, 2.5, 2.5, 3.5, 2.5]


def label_shares(ids: Tensor, like: Tensor) -> Tensor:
    """Return, for each cell of the logits `like`, the share of its label pixels in each class."""
    classes = like.shape[1]
    cells = functional.pixel_unshuffle(ids[:, None], ids.shape[-1] // like.shape[-1]).permute(0, 2, 3, 1).long()
    counts = torch.zeros(*cells.shape[:3], classes + 1, device=ids.device)
    counts.scatter_add_(3, torch.where(cells == IGNORE, classes, cells), torch.ones_like(cells, dtype=counts.dtype))
    return counts[..., :classes].permute(0, 3, 1, 2) / cells.shape[3]


def dice_loss(chances: Tensor, shares: Tensor) -> Tensor:
    """Return one minus the soft Dice coefficient over the batch, averaged over the classes in its labels."""
    labelled = shares.sum(1, keepdim=True)
    overlap, truth, called = (values.sum((0, 2, 3)) for values in (chances * shares, shares, chances * labelled))
    present = truth > 2
    return ((1 - (2 * overlap + 1) / (truth + called + 1)) * present).sum() / present.sum().clamp(min=1)


def classes_loss(logits: Tensor, ids: Tensor, coarse: Tensor) -> Tensor:
    """Weighted cross-entropy plus Dice over the 19 classes.

    Coarse labels give a person the class of whatever is beside them. On those frames the small classes
    leave the softmax, so their logits get no gradient and nothing teaches the network to miss them.
    """
    shares = label_shares(ids, logits)
    absent = torch.zeros(*logits.shape[:2], 1, 1, dtype=torch.bool, device=logits.device)
    absent[:, SMALL_CLASSES] = coarse.view(-1, 1, 1, 1)
    shares = shares * ~absent
    log_chances = (logits.float() - 1e4 * absent).log_softmax(1)
    weights = torch.tensor(CLASS_WEIGHTS, device=logits.device).view(1, -1, 1, 1)
    weighted = shares * (weights * torch.where(coarse, 0.5, 1.0).view(-1, 1, 1, 1))
    entropy = -(weighted * log_chances).sum() / weighted.sum().clamp(min=1)
    return entropy + 0.7 * dice_loss(log_chances.exp(), shares * ~coarse.view(-1, 1, 1, 1))


def map_loss(logits: Tensor, ids: Tensor) -> Tensor:
    """Cross-entropy plus Dice, for a label map with a few classes."""
    shares, log_chances = label_shares(ids, logits), logits.float().log_softmax(1)
    return -(shares * log_chances).sum() / shares.sum().clamp(min=1) + dice_loss(log_chances.exp(), shares)

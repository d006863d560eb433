"""The failure monitor's network: a second opinion, a belief about each pixel, and the mIoU that follows."""

from __future__ import annotations

import torch
from torch import nn, Tensor
from torch.nn import functional

from training.networks.mobile import conv_block, log_chances, MobileNet, resize

CLASSES = 19
OPINION_SIZE = (320, 192)
WIDTH = 48


def one_hot_shares(ids: Tensor) -> Tensor:
    """Return each class's share of every 2x2 block. Unlabelled pixels add to none."""
    classes = torch.arange(CLASSES, device=ids.device, dtype=torch.int32).view(1, -1, 1, 1)
    return functional.avg_pool2d((ids[:, None].int() == classes).float(), 2)


class Referee(nn.Module):
    """Holds a frozen segmenter, which sees the frame mirrored and smaller so that its errors are its own."""

    def __init__(self) -> None:
        super().__init__()
        self.opinion = MobileNet(CLASSES).requires_grad_(False)
        self.fine = conv_block(3 * CLASSES + 4, WIDTH)
        self.down = nn.Sequential(conv_block(WIDTH, WIDTH, 2, 2), conv_block(WIDTH, WIDTH, 3))
        self.context = nn.Sequential(conv_block(WIDTH, WIDTH, 3, 2), conv_block(WIDTH, WIDTH, 3, dilation=2))
        self.whole = nn.Sequential(nn.Conv2d(WIDTH, WIDTH, 1), nn.ReLU(), nn.Conv2d(WIDTH, WIDTH, 1))
        self.belief = nn.Sequential(conv_block(WIDTH, WIDTH), nn.Conv2d(WIDTH, CLASSES + 2, 1))
        self.embedding = nn.Parameter(0.3 * torch.randn(CLASSES, 6))
        self.per_class = nn.Sequential(nn.Linear(12, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 2))
        self.summary = nn.Sequential(nn.Dropout(0.2), nn.Linear(WIDTH, 8), nn.Tanh())
        self.score = nn.Sequential(nn.Linear(13, 32), nn.ReLU(), nn.Linear(32, 3))

    def train(self, mode: bool = True) -> Referee:
        super().train(mode)
        self.opinion.eval()
        return self

    def _second_opinion(self, image: Tensor, size: torch.Size) -> Tensor:
        with torch.no_grad():
            return log_chances(resize(self.opinion(image.flip(2)).float().flip(3), size))

    def forward(self, image: Tensor, labels: Tensor) -> dict[str, Tensor]:
        given = one_hot_shares(labels)
        log_opinion = self._second_opinion(image, given.shape[2:])
        opinion, labelled = log_opinion.exp(), given.sum(1, keepdim=True)
        agreement = (opinion * given).sum(1, keepdim=True)
        entropy = -(opinion * log_opinion).sum(1, keepdim=True)
        surprise = (log_opinion.clamp(min=-10) * given).sum(1, keepdim=True) / 4
        given_or_opinion = given + (1 - labelled) * opinion
        cues = [given_or_opinion, opinion, log_opinion.clamp(min=-10) / 4, agreement + 1 - labelled, entropy, surprise]
        fine = self.fine(torch.cat([*cues, opinion.amax(1, keepdim=True)], 1))
        middle = self.down(fine)
        coarse = self.context(middle)
        pooled = coarse.mean((2, 3), keepdim=True)
        middle = middle + resize(coarse + self.whole(pooled), middle.shape[2:])
        shifts, trust, sharpness = self.belief(fine + resize(middle, fine.shape[2:])).float().split([CLASSES, 1, 1], 1)
        log_belief = log_chances(shifts + trust * given_or_opinion + sharpness.sigmoid() * log_opinion)
        with torch.autocast(image.device.type, enabled=False):
            belief = log_belief.exp()
            errors = (labelled - (belief * given).sum(1, keepdim=True))[:, 0]
            scores = self._scores(belief * labelled, given, opinion, entropy, pooled.float().flatten(1))
        return {'log_belief': log_belief, 'errors': errors, **scores}

    def _scores(
        self, belief: Tensor, given: Tensor, opinion: Tensor, entropy: Tensor, pooled: Tensor
    ) -> dict[str, Tensor]:
        """Correct the IoUs that the belief implies, weigh them by each class's chance of counting, and average."""
        total = given.sum((1, 2, 3))[:, None] + 1
        true, called, right, agreed, squared = (
            maps.sum((2, 3)) / total for maps in (belief, given, belief * given, opinion * given, belief * belief)
        )
        iou = right / (true + called - right + 1e-5)
        facts = [iou, agreed / (called + 1e-4), right / (called + 1e-4), squared / (true + 1e-4)]
        facts += [(share + 3e-4).log() / 2 + 2 for share in (true, called)]
        embedding = self.embedding[None].expand(iou.shape[0], -1, -1)
        correction, counts = self.per_class(torch.cat([torch.stack(facts, 2), embedding], 2)).unbind(2)
        class_iou = (correction + ((iou + 0.02) / (1.02 - iou)).log()).sigmoid()
        counts = counts + 3 * (torch.maximum(true, called) / 0.005 + 1e-3).log()
        weights = counts.sigmoid()
        mean = (class_iou * weights).sum(1) / (weights.sum(1) + 1e-3)
        overall = [mean, weights.sum(1) / 8, right.sum(1), agreed.sum(1), entropy.mean((1, 2, 3))]
        shift, below, above = self.score(torch.cat([torch.stack(overall, 1), self.summary(pooled)], 1)).unbind(1)
        miou = (mean + 0.1 * shift).clamp(0, 1)
        interval = torch.stack([miou - 0.25 * below.sigmoid(), miou + 0.25 * above.sigmoid()], 1)
        return {'miou': miou, 'interval': interval, 'class_iou': class_iou, 'class_share': true, 'counts': counts}

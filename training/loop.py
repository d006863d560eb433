"""The one training loop: CPU or CUDA, one process or many, resumable at any step."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
import math
import os
from pathlib import Path
import time
from typing import Any

import numpy as np
import torch
from torch import distributed, nn, Tensor
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from training.data.samples import CACHED_FRAMES
from training.recipe import Batch, Example, Recipe
from training.weights import read_checkpoint, write_checkpoint

SAVE_EVERY_STEPS = 200
LOG_EVERY_STEPS = 50
SNAPSHOT_AT = (0.03, 0.15, 0.5)  # Shares of the run. Half-trained segmenters teach the monitor.


@dataclass(frozen=True)
class Run:
    """How one run is carried out."""

    folder: Path
    steps: int
    batch_size: int  # Over all processes.
    seed: int = 0
    device: str = 'auto'
    workers: int = 0
    mixed_precision: bool = True
    init: Path | None = None
    minutes: float = math.inf  # The run ends after these or after its steps, with its whole schedule either way.


class Examples(Dataset[Example]):
    """Example number n depends on the seed and on n alone, so a resumed or split run sees the same data."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe, self.seed = recipe, seed

    def __getitem__(self, index: int) -> Example:
        return self.recipe.example(np.random.default_rng([self.seed, index]))


def _device(choice: str) -> torch.device:
    if choice == 'cpu' or (choice == 'auto' and not torch.cuda.is_available()):
        return torch.device('cpu')
    if not torch.cuda.is_available():
        raise ValueError('--device cuda was asked for, but torch sees no CUDA device')
    device = torch.device('cuda', int(os.environ.get('LOCAL_RANK', 0)))
    torch.cuda.set_device(device)
    return device


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is far slower than float32, so only native support counts."""
    if device.type == 'cuda':
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _log_pictures(board: SummaryWriter, batch: Batch, step: int) -> None:
    if 'image' in batch:
        board.add_images('inputs', batch['image'][:8].flip(-1), step, dataformats='NHWC')
    for name in ('classes', 'ego'):
        if name in batch and batch[name].ndim == 3:
            ids: Tensor = batch[name][:8, None].long()
            board.add_images(name, (ids * torch.tensor([97, 57, 151]).to(ids).view(1, 3, 1, 1) % 256).byte(), step)


def _batches(recipe: Recipe, run: Run, done: int, rank: int, processes: int, pinned: bool) -> DataLoader[Any]:
    if run.workers:
        samples = (sample for source in recipe.sources for sample in source.samples)
        with ThreadPoolExecutor(run.workers + 1) as pool:
            list(pool.map(recipe.prepare, islice(samples, CACHED_FRAMES)))
    size = run.batch_size
    indices = (list(range(step * size + rank, (step + 1) * size, processes)) for step in range(done, run.steps))
    return DataLoader(
        Examples(recipe, run.seed),
        batch_sampler=indices,
        num_workers=run.workers,
        pin_memory=pinned,
        multiprocessing_context='fork' if run.workers else None,  # Only a fork shares the prepared frames.
    )


def train(recipe: Recipe, run: Run) -> tuple[nn.Module, int]:
    """Train, going on from the folder's checkpoint if there is one. Returns the network and the steps it has had."""
    device = _device(run.device)
    rank, processes = int(os.environ.get('RANK', 0)), int(os.environ.get('WORLD_SIZE', 1))
    if run.batch_size % processes:
        raise ValueError(f'a batch of {run.batch_size} cannot be shared by {processes} processes')
    if processes > 1 and run.minutes < math.inf:
        raise ValueError('--minutes is for one process: several would not stop at the same step')
    torch.manual_seed(run.seed)
    torch.backends.cudnn.benchmark = True
    network = recipe.network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = recipe.optimizer(network)
    checkpoint, done, spent_s = run.folder / 'last.pt', 0, 0.0
    if checkpoint.exists():
        state = read_checkpoint(checkpoint)
        if state['network'].keys() != network.state_dict().keys():
            raise ValueError(f'{run.folder} holds the run of another network; choose another --out')
        network.load_state_dict(state['network'])
        optimizer.load_state_dict(state['optimizer'])
        done, spent_s = state['step'], state.get('spent_s', 0.0)
        print(f'resuming {run.folder} at step {done} of {run.steps}; for a fresh run, choose another --out')
    elif run.init:
        recipe.start_from(network, run.init)

    model = network.train()
    if processes > 1:
        distributed.init_process_group('nccl' if device.type == 'cuda' else 'gloo')
        model = DistributedDataParallel(network)
    batches: Iterable[Batch] = ()
    if spent_s < 60 * run.minutes:
        batches = _batches(recipe, run, done, rank, processes, device.type == 'cuda')
    board = SummaryWriter(str(run.folder)) if rank == 0 else None
    mixed = run.mixed_precision and _has_fast_bfloat16(device)
    bar = tqdm(batches, run.folder.name, total=run.steps, initial=done, disable=rank > 0, mininterval=2)
    losses, step, started_s, progress = [], done, time.monotonic() - spent_s, done / max(run.steps, 1)
    for step, on_host in enumerate(bar, done + 1):
        batch = {name: values.to(device, non_blocking=True) for name, values in on_host.items()}
        spent_s = time.monotonic() - started_s
        before, progress = progress, min(max(step / run.steps, spent_s / 60 / run.minutes), 1.0)
        for group in optimizer.param_groups:
            group['lr'] = recipe.learning_rate * group.get('share', 1) * recipe.rate_factor((before + progress) / 2)
        torch.manual_seed(run.seed * 1_000_003 + step)  # Dropout repeats itself in a resumed run.
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            output = model(*(batch[name] for name in recipe.inputs))
        loss = recipe.loss(output, batch)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimizer.step()
        losses.append(loss.detach())
        if board is None:
            continue
        if step % LOG_EVERY_STEPS == 0 or progress == 1:
            mean, losses = torch.stack(losses).mean().item(), []
            if not np.isfinite(mean):
                raise ValueError(f'the loss is {mean} by step {step}; try a lower --learning-rate, or --float32')
            board.add_scalar('loss', mean, step)
            bar.set_postfix(loss=f'{mean:.4f}', refresh=False)
        if any(before < share <= progress for share in SNAPSHOT_AT):
            write_checkpoint(run.folder / f'step-{step}.pt', network=network.state_dict(), step=step)
        if step % SAVE_EVERY_STEPS == 0 or progress == 1:
            _log_pictures(board, batch, step)
            state = {'network': network.state_dict(), 'optimizer': optimizer.state_dict()}
            write_checkpoint(checkpoint, **state, step=step, spent_s=spent_s)
        if progress == 1:
            break
    bar.close()
    if board:
        board.close()
    if processes > 1:
        distributed.destroy_process_group()
    return network.eval(), step

"""`python -m training`: train, evaluate, export and install one network."""

from __future__ import annotations

import argparse
import math
import os
from pathlib import Path
import sys

import cv2
import torch

from training import export
from training.data.catalogue import NAMES, read_sources
from training.loop import Run, train
from training.recipe import Setup
from training.recipes import load_recipe, RECIPES


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog='python -m training', description=__doc__)
    add = parser.add_argument
    add('recipe', choices=RECIPES)
    add('--data', action='append', required=True, metavar='[READER:]PATH', help=f'readers: {", ".join(NAMES)}')
    add('--without', action='append', default=[], metavar='SOURCE', help='leave one source out of training')
    add('--out', type=Path, help='folder of the run, which resumes from there (default: runs/RECIPE)')
    add('--set', action='append', default=[], metavar='KEY=VALUE', help='an option of the recipe')
    add('--steps', type=int, help="length of the run (default: the recipe's); 0 exports --init as it is")
    add('--minutes', type=float, default=math.inf, help='hurry the schedule if need be, to end in this time')
    add('--batch-size', type=int, help="over all processes (default: the recipe's)")
    add('--init', type=Path, help='checkpoint or Sightline ONNX file to start from')
    add('--learning-rate', type=float, help="at its peak (default: the recipe's); lower it to fine-tune")
    add('--seed', type=int, default=0)
    add('--device', choices=['auto', 'cpu', 'cuda'], default='auto')
    add('--workers', type=int, help='processes that make examples (default: none on the CPU, up to 12 on CUDA)')
    add('--float32', action='store_true', help='turn mixed precision off')
    add('--no-pretrained', action='store_true', help='start the encoder at random, with no download')
    add('--install-to', type=Path, metavar='FILE', help='the file to replace (default: the shipped one)')
    add('--no-install', action='store_true', help='leave the export in the folder of the run')
    add('--force', action='store_true', help='install even if it measures worse')
    return parser


def _run(args: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    if args.steps is not None and args.steps < (0 if args.init else 1):
        raise ValueError('--steps must be 1 or more, or 0 with --init')
    kind = load_recipe(args.recipe)
    options = dict(option.partition('=')[::2] for option in args.set)
    if unknown := sorted(options.keys() - kind.defaults.keys()):
        raise ValueError(f'{args.recipe} has no option {unknown[0]}; it has: {", ".join(kind.defaults) or "none"}')
    setup = Setup(
        read_sources(args.data, 'train', args.without), read_sources(args.data, 'val'), options, not args.no_pretrained
    )
    recipe = kind(setup)
    recipe.learning_rate = args.learning_rate or recipe.learning_rate
    on_cuda = args.device != 'cpu' and torch.cuda.is_available()
    run = Run(
        folder=args.out or Path('runs') / args.recipe,
        steps=recipe.steps if args.steps is None else args.steps,
        batch_size=args.batch_size or recipe.batch_size,
        seed=args.seed,
        device=args.device,
        workers=min(12, (os.cpu_count() or 1) - 1) * on_cuda if args.workers is None else args.workers,
        mixed_precision=not args.float32,
        init=args.init,
        minutes=args.minutes,
    )
    network, steps = train(recipe, run)
    if recipe.role is None or int(os.environ.get('RANK', 0)):
        return
    exported = export.export(recipe, network, run.folder, steps)
    score = export.measure(recipe, exported)
    if not args.no_install:
        export.install(recipe, exported, score, args.install_to, args.force)


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        _run(args)
    except (ValueError, OSError) as error:
        print(f'training: {error}', file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == '__main__':
    sys.exit(main())

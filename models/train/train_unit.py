"""Trains the anti-expert units of a generator.

The paper's loss is `anti` (cross-entropy on the wrong answer in anti-expert mode) plus `kl` (from expert mode to the
contrast of base and anti-expert). `supervised` is our addition: cross-entropy on the right answer in expert mode.
"""

import argparse
import random
from pathlib import Path

import torch
from common import Json, argument_parser, optimise, read_examples, save_part
from safetensors.torch import load_file
from torch import Tensor
from unit import ANTI_EXPERT, BASE, EXPERT, UnitModel, contrast, token_scores

BATCH = 8


def main() -> None:
    parser = argument_parser(__doc__, "generator", epochs=1, rate=2e-3)
    parser.add_argument("--width", type=int, default=48)
    parser.add_argument("--anti", type=float, default=0.2)
    parser.add_argument("--kl", type=float, default=0.05)
    parser.add_argument("--supervised", type=float, default=1.0)
    parser.add_argument(
        "--paper-share", type=float, default=0.2, help="the share of examples that get the paper's terms"
    )
    parser.add_argument("--start", type=Path, help="a part to go on from")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = read_examples(args.examples)
    model = UnitModel(args.weights or examples["base"], args.width)
    if args.start:
        model.load_state_dict(load_file(args.start), strict=False)
    train = examples["examples"]
    order = [example for _ in range(int(args.epochs) + 1) for example in random.sample(train, len(train))]

    def backward(step: int) -> float:
        total = 0.0
        for example in order[step * BATCH : (step + 1) * BATCH]:
            loss = example_loss(model, example, args) / BATCH
            torch.autograd.backward(loss)
            total += loss.item()
        return total

    optimise(model, int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(model, examples, args.out)


def example_loss(model: UnitModel, example: Json, args: argparse.Namespace) -> Tensor:
    past, lead, right, wrong = (
        model.read_context(example["context"]),
        example["lead"],
        example["right"],
        example["wrong"],
    )
    with_paper = random.random() < args.paper_share
    # The contrast is taken along the right answer where that is taught, and as in the paper along the wrong one otherwise.
    along = right if args.supervised else wrong
    expert, *anti_expert = model(past, lead, [(EXPERT, along), *[(ANTI_EXPERT, wrong)] * with_paper])
    loss: Tensor = -args.supervised * token_scores(expert, along).mean()
    if with_paper:
        loss = loss - args.anti * token_scores(anti_expert[0], wrong).mean()
    if with_paper and args.kl:
        with torch.no_grad():
            base, *anti_along = model(past, lead, [(BASE, along), *[(ANTI_EXPERT, along)] * (along is not wrong)])
            target = contrast(base, (anti_along or anti_expert)[0])
        loss = loss + args.kl * (expert.exp() * (expert - target)).sum(-1).mean()
    return loss


if __name__ == "__main__":
    main()

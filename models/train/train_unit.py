"""Trains the anti-expert units of a generator.

The paper's loss is `anti` (cross-entropy on the wrong answer in anti-expert mode) plus `kl` (from expert mode to the
contrast of base and anti-expert). `supervised` is our addition: cross-entropy on the right answer in expert mode.
"""

import argparse
import random

import torch
from common import Json, argument_parser, load_part, optimise, read_examples, save_part
from torch import Tensor
from unit import ANTI_EXPERT, BASE, EXPERT, Row, UnitModel, contrast, token_scores

BATCH = 8


def main() -> None:
    parser = argument_parser(__doc__, "generator", epochs=0.5, rate=2e-3)
    parser.add_argument("--width", type=int, default=48)
    parser.add_argument("--anti", type=float, default=0.5)
    parser.add_argument("--kl", type=float, default=0.05)
    parser.add_argument("--supervised", type=float, default=1.0)
    parser.add_argument("--paper-every", type=int, default=6, help="one step in so many gets the paper's terms")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = read_examples(args.examples)
    model = UnitModel(args.weights or examples["base"], args.width)
    load_part(model, args.start)
    train = examples["examples"]
    batches = [batch for _ in range(int(args.epochs) + 1) for batch in shuffled_batches(train)]

    def backward(step: int) -> float:
        loss = batch_loss(model, batches[step], args, with_paper=step % args.paper_every == 0)
        torch.autograd.backward(loss)
        return loss.item()

    optimise(model, int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(model, examples, args.out)


def shuffled_batches(examples: list[Json]) -> list[list[Json]]:
    """Of like question length, so that little is padding. Sorting by the reply would gather the refusals."""
    ordered = sorted(examples, key=lambda example: len(example["lead"]) + 4 * random.random())
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return random.sample(batches, len(batches))


def batch_loss(model: UnitModel, batch: list[Json], args: argparse.Namespace, with_paper: bool) -> Tensor:
    pasts = [model.read_context(example["context"]) for example in batch]

    def read(sigma: float, reply: str) -> Tensor:
        """Log-probabilities [the replies' tokens, vocabulary]."""
        return torch.cat(
            model([Row(past, each["lead"], sigma, each[reply]) for past, each in zip(pasts, batch, strict=True)])
        )

    def cross_entropy(log_probabilities: Tensor, reply: str) -> Tensor:
        return -token_scores(log_probabilities, [token for example in batch for token in example[reply]]).mean()

    # The contrast is taken along the right answer where that is taught, and otherwise along the wrong one.
    along = "right" if args.supervised else "wrong"
    expert = read(EXPERT, along)
    loss: Tensor = args.supervised * cross_entropy(expert, along)
    if with_paper and args.anti:
        anti_expert = read(ANTI_EXPERT, "wrong")
        with torch.no_grad():
            target = contrast(read(BASE, along), anti_expert if along == "wrong" else read(ANTI_EXPERT, along))
        divergence = (expert.exp() * (expert - target)).sum(-1).mean()
        loss = loss + args.anti * cross_entropy(anti_expert, "wrong") + args.kl * divergence
    return loss


if __name__ == "__main__":
    main()

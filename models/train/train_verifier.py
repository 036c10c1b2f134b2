"""Trains the verifier: supported, unsupported or contradicted, and which pieces of the evidence to cite."""

import random
from collections import defaultdict

import torch
from common import DEVICE, Json, argument_parser, describe_share, load_part, optimise, read_examples, save_part
from pair_reader import Pair, PairReader, piece_loss
from torch.nn import functional

BATCH = 128
SUPPORTED = 0


def main() -> None:
    args = argument_parser(__doc__, "verifier", epochs=5, rate=1.5e-3).parse_args()
    random.seed(0)
    torch.manual_seed(0)
    examples = read_examples(args.examples)
    reader = PairReader(examples, args.weights, verdicts=3)
    load_part(reader, args.start)
    train = [example for example in examples["examples"] if example["split"] == "train"]
    order = [example for _ in range(int(args.epochs) + 1) for example in random.sample(train, len(train))]

    def backward(step: int) -> float:
        batch = order[step * BATCH : (step + 1) * BATCH]
        verdicts, pieces = reader(pairs_of(batch))
        loss = functional.cross_entropy(
            verdicts, torch.tensor([example["verdict"] for example in batch], device=DEVICE)
        )
        loss = loss + piece_loss(pieces, pairs_of(batch), [example["cited"] for example in batch])
        torch.autograd.backward(loss)
        return loss.item()

    optimise(reader.train(), int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(reader, examples, args.out)
    report(reader.eval(), [example for example in examples["examples"] if example["split"] == "dev"])


def pairs_of(batch: list[Json]) -> list[Pair]:
    return [(example["first"], example["second"]) for example in batch]


@torch.no_grad()
def report(reader: PairReader, examples: list[Json]) -> None:
    outcomes: dict[str, list[float]] = defaultdict(list)
    for start in range(0, len(examples), BATCH):
        batch = examples[start : start + BATCH]
        for example, support in zip(batch, reader(pairs_of(batch))[0].softmax(1)[:, SUPPORTED].tolist(), strict=True):
            supported = example["verdict"] == SUPPORTED
            outcomes[f"{example['set']}, {'passed' if supported else 'caught'}"].append((support >= 0.5) == supported)
    for name, values in sorted(outcomes.items()):
        print(f"dev {name}: {describe_share(values)}")


if __name__ == "__main__":
    main()

"""Trains the reranker and its evidence selector.

A question's passages compete in a softmax with "none of them" at logit 0, so that a logit also says whether the
workspace answers at all.
"""

import random
from pathlib import Path

import torch
from common import DEVICE, Json, argument_parser, describe_share, load_part, optimise, read_examples, save_part
from pair_reader import Pair, PairReader, piece_loss
from torch import Tensor
from torch.nn import functional

BATCH = 24
PASSAGES = 12
NOISY_SHARE = 0.3
PIECE_WEIGHT = 3.0
# The share of a question's negatives whose pieces are taught to be no evidence.
NEGATIVE_PIECE_SHARE = 0.05

Item = tuple[Json, Json]


def main() -> None:
    parser = argument_parser(__doc__, "reranker", epochs=4, rate=1e-3)
    parser.add_argument("candidates", type=Path, help="written by train_encoder.py")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples, candidates = read_examples(args.examples), read_examples(args.candidates)
    items: list[Item] = []
    for collection in examples["collections"]:
        for question, by_vectors, by_words in zip(
            collection["questions"], *candidates[collection["name"]], strict=True
        ):
            question["nearest"] = list(dict.fromkeys(by_vectors[:16] + by_words[:8] + by_vectors[16:]))
            items.append((question, collection))
    reader = PairReader(examples, args.weights, verdicts=1)
    load_part(reader, args.start)
    train = [item for item in items if item[0]["split"] == "train"]
    order = [item for _ in range(int(args.epochs) + 1) for item in random.sample(train, len(train))]

    def backward(step: int) -> float:
        loss = batch_loss(reader, order[step * BATCH : (step + 1) * BATCH])
        torch.autograd.backward(loss)
        return loss.item()

    optimise(reader.train(), int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(reader, examples, args.out)
    report(reader.eval(), [item for item in items if item[0]["split"] == "dev"])


def batch_loss(reader: PairReader, batch: list[Item]) -> Tensor:
    pairs: list[Pair] = []
    labels: list[list[float]] = []
    for question, collection in batch:
        asked = random.choice(question["noisy"]) if random.random() < NOISY_SHARE else question["clean"]
        barred = question["positives"] + question["excluded"] + question["nearMisses"]
        negatives = [place for place in question["nearest"] if place not in barred]
        first = random.choice(question["positives"] or question["nearMisses"] or negatives)
        for place in [first, *random.sample(negatives[:24], min(PASSAGES - 1, len(negatives))), *negatives * PASSAGES][
            :PASSAGES
        ]:
            passage = collection["passages"][place]
            pairs.append((asked, passage))
            if place in question["positives"] and question["pieces"]:
                labels.append([-1, *question["pieces"][question["positives"].index(place)]])
            else:
                taught = place != first and random.random() < NEGATIVE_PIECE_SHARE
                labels.append([-1.0] + [0.0 if taught else -1.0] * (len(passage["lengths"]) - 1))
    verdicts, pieces = reader(pairs)

    logits = verdicts.view(len(batch), PASSAGES)
    answered = torch.tensor([bool(question["positives"]) for question, _ in batch], device=DEVICE)
    listwise = functional.cross_entropy(functional.pad(logits, (1, 0)), answered.long())
    # The near miss against the real answer: the decision to abstain rests on this.
    pointwise = functional.binary_cross_entropy_with_logits(logits[:, 0], answered.float())
    return listwise + 0.5 * pointwise + PIECE_WEIGHT * piece_loss(pieces, pairs, labels)


@torch.no_grad()
def report(reader: PairReader, items: list[Item]) -> None:
    ranks: dict[str, list[int]] = {"vectors": [], "reranked": [], "both": []}
    best: dict[bool, list[float]] = {True: [], False: []}
    for question, collection in items:
        places = question["nearest"][:20]
        logits = reader([(question["clean"], collection["passages"][place]) for place in places])[0][:, 0].cpu()
        best[bool(question["positives"])].append(float(logits.max()))
        prior = -torch.arange(1, len(places) + 1).log()
        for name, scores in zip(ranks, (prior, logits, logits + 1.5 * prior), strict=True):
            found = [places[at] in question["positives"] for at in scores.argsort(descending=True)]
            if question["positives"]:
                ranks[name].append(found.index(True) + 1 if True in found else 99)
    for name, found_at in ranks.items():
        print(f"dev {name}:", *(f"@{top} {describe_share([rank <= top for rank in found_at])}" for top in (1, 5, 20)))
    print(f"dev answerable AUC {(torch.tensor(best[True])[:, None] > torch.tensor(best[False])).float().mean():.3f}")


if __name__ == "__main__":
    main()

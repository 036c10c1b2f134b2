"""Trains cDPR. The switches give the models that docs/measurements.md compares it with."""

import argparse
import gzip
import json
import random
from pathlib import Path

import torch
from common import DEVICE, Json, argument_parser, load_part, optimise, read_examples, save_part
from encoder import CONTROL, Encoder, answerable, class_of
from evaluate_encoder import report
from negatives import nearest_by_vectors, nearest_by_words
from torch import Tensor
from torch.nn import functional

BATCH = 48
# A batch draws on few collections, so that its other passages are hard negatives too.
QUESTIONS_TOGETHER = 12
HARD_NEGATIVES = 5
TEMPERATURE = 0.02
UNKNOWN_SHARE = 0.45
NOISY_SHARE = 0.4
HEAD_PENALTY = 3e-3
WEIGHTS = {"contrastive": 0.5, "late": 0.2, "router": 1.0, "follow_up": 2.0}

Item = tuple[Json, Json]


def main() -> None:
    parser = argument_parser(__doc__, "encoder", epochs=3, rate=6e-4)
    parser.add_argument("--no-tokens", action="store_true", help="plain DPR")
    parser.add_argument("--noise", choices=["none", "augment", "contrastive"], default="contrastive")
    parser.add_argument("--candidates", type=Path, help="writes each question's nearest passages, for the reranker")
    parser.add_argument("--evaluate", type=Path, nargs="*", default=[], help="more example files to report on")
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = read_examples(args.examples)
    encoder = Encoder(examples, args.weights, uses_tokens=not args.no_tokens)
    if args.start:
        load_part(encoder, args.start)
        encoder.unfold_scale()
    collections = examples["collections"]
    if args.epochs > 0 or args.start:
        train(encoder, collections, args)
        refit_heads(encoder, collections)
        encoder.fold_scale(router_temperature(encoder, collections))
        save_part(encoder, examples, args.out)
    for evaluated in [examples, *map(read_examples, args.evaluate)]:
        report(encoder, evaluated)
    if args.candidates:
        vocabulary = encoder.base.config.vocab_size
        nearest = {c["name"]: [nearest_by_vectors(encoder, c), nearest_by_words(c, vocabulary)] for c in collections}
        args.candidates.write_bytes(gzip.compress(json.dumps(nearest).encode()))


def train(encoder: Encoder, collections: list[Json], args: argparse.Namespace) -> None:
    trained = [collection for collection in collections if answerable(collection, "train")]
    steps = int(args.epochs * sum(len(answerable(collection, "train")) for collection in trained) / BATCH)
    batches: list[list[Item]] = []
    error_rate = 0.0

    def backward(step: int) -> float:
        nonlocal error_rate
        if not batches:
            batches.extend(new_epoch(encoder, trained))
            logits, labels = dev_routing(encoder, collections)
            error_rate = float((logits.argmax(1) != labels).float().mean()) if step > 0 else 0.1
        loss = batch_loss(encoder, batches.pop(), args.noise, error_rate)
        torch.autograd.backward(loss)
        return loss.item()

    optimise(encoder, steps, args.rate, backward, args.out)


def new_epoch(encoder: Encoder, collections: list[Json]) -> list[list[Item]]:
    """Mines negatives afresh with the encoder as it now is."""
    groups: list[list[Item]] = []
    for collection in collections:
        for question, nearest in zip(collection["questions"], nearest_by_vectors(encoder, collection), strict=True):
            question["negatives"] = [
                place for place in nearest if place not in question["positives"] + question["excluded"]
            ]
        items = [(question, collection) for question in answerable(collection, "train")]
        random.shuffle(items)
        groups += [items[start : start + QUESTIONS_TOGETHER] for start in range(0, len(items), QUESTIONS_TOGETHER)]
    random.shuffle(groups)
    items = [item for group in groups for item in group]
    return [items[start : start + BATCH] for start in range(0, len(items) - BATCH + 1, BATCH)]


def batch_loss(encoder: Encoder, batch: list[Item], noise: str, error_rate: float) -> Tensor:
    size, each = len(batch), 1 + HARD_NEGATIVES
    drawn = [
        (collection, place)
        for question, collection in batch
        for place in [random.choice(question["positives"]), *random.sample(question["negatives"], HARD_NEGATIVES)]
    ]
    passages = [collection["passages"][place] for collection, place in drawn]
    passage_tokens = encoder([passage["ids"] for passage in passages], [passage["class"] for passage in passages])

    # Four readings of each question in one pass: as retrieved with, clean, noisy, and after the turn before it.
    classes = [class_of(*item) for item in batch]
    clean = [question["clean"] for question, _ in batch]
    noisy = [random.choice(question["noisy"]) for question, _ in batch]
    links = [question["link"] for question, _ in batch]
    asked = [
        random.choices(pair, [1 - NOISY_SHARE, NOISY_SHARE * (noise != "none")])[0]
        for pair in zip(clean, noisy, strict=True)
    ]
    tokens = [control_token(encoder, true_class, error_rate) for true_class in classes] + [encoder.unknown] * 3 * size
    question_tokens = encoder([form["ids"] for form in asked + clean + noisy + links], tokens)
    asked_vectors, clean_vectors, noisy_vectors, _ = question_tokens[:, 0].split(size)
    _, clean_states, _, link_states = question_tokens[:, CONTROL].split(size)

    own = torch.arange(size, device=DEVICE)
    may_answer = torch.tensor(
        [
            [other is collection and place in q["positives"] + q["excluded"] for other, place in drawn]
            for q, collection in batch
        ],
        device=DEVICE,
    )
    may_answer[own, own * each] = False
    scores = (asked_vectors @ passage_tokens[:, 0].T).masked_fill(may_answer, -1)
    late = encoder.late_interaction(asked, question_tokens[:size], passage_tokens.unflatten(0, (size, each)))
    follows_up = torch.tensor([float(link["followsUp"]) for link in links], device=DEVICE)
    terms = {
        "contrastive": functional.cross_entropy(noisy_vectors @ clean_vectors.T / TEMPERATURE, own)
        * (noise == "contrastive"),
        "late": functional.cross_entropy(late / TEMPERATURE, own * 0),
        "router": functional.cross_entropy(encoder.read("router", clean_states), torch.tensor(classes, device=DEVICE)),
        "follow_up": functional.binary_cross_entropy_with_logits(
            encoder.read("follow_up", link_states)[:, 0], follows_up
        ),
    }
    return functional.cross_entropy(scores / TEMPERATURE, own * each) + sum(
        WEIGHTS[name] * term for name, term in terms.items()
    )


def control_token(encoder: Encoder, true_class: int, error_rate: float) -> int:
    if random.random() < UNKNOWN_SHARE:
        return encoder.unknown
    if random.random() >= error_rate:
        return true_class
    # The classifier's mistakes fall mostly on the first classes, which are the common ones.
    others = [other for other in range(encoder.unknown) if other != true_class]
    return random.choices(others, [0.3**place for place in range(len(others))])[0]


@torch.no_grad()
def dev_routing(encoder: Encoder, collections: list[Json]) -> tuple[Tensor, Tensor]:
    items = [(question, collection) for collection in collections for question in answerable(collection, "dev")]
    logits = encoder.read("router", encoder.pooled([question["clean"]["ids"] for question, _ in items], at=CONTROL))
    return logits, torch.tensor([class_of(*item) for item in items], device=DEVICE)


def refit_heads(encoder: Encoder, collections: list[Json]) -> None:
    """The joint training is too short for the heads to converge, so they are fitted to the end on the final states."""
    items = [(question, collection) for collection in collections for question in answerable(collection, "train")]
    with torch.no_grad():
        clean, links = (
            encoder.pooled([question[form]["ids"] for question, _ in items], at=CONTROL) for form in ("clean", "link")
        )
    classes = torch.tensor([class_of(*item) for item in items], device=DEVICE)
    follows_up = torch.tensor([float(question["link"]["followsUp"]) for question, _ in items], device=DEVICE)
    optimiser = torch.optim.LBFGS(encoder.head.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = functional.cross_entropy(encoder.read("router", clean), classes)
        total = total + functional.binary_cross_entropy_with_logits(encoder.read("follow_up", links)[:, 0], follows_up)
        total = total + HEAD_PENALTY * sum(
            head.get_parameter("weight").square().sum() for head in encoder.head.values()
        )
        torch.autograd.backward(total)
        return total

    optimiser.step(loss)


def router_temperature(encoder: Encoder, collections: list[Json]) -> float:
    logits, labels = dev_routing(encoder, collections)
    return min(
        (tenths / 10 for tenths in range(3, 50)), key=lambda t: float(functional.cross_entropy(logits / t, labels))
    )


if __name__ == "__main__":
    main()

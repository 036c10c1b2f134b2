"""The papers' tables for an encoder alone: exact search within each collection, with no keywords and no reranker."""

from collections import defaultdict

import torch
from common import DEVICE, Json, describe_share
from encoder import CONTROL, Encoder, answerable, class_of
from torch import Tensor

TOPS = (1, 5, 10, 15, 20)
THRESHOLDS = (0.0, 0.5, 0.7, 0.9)
LATE_CANDIDATES = 30


@torch.no_grad()
def report(encoder: Encoder, examples: Json) -> None:
    for split in ("dev", "test"):
        ranks: dict[str, list[int]] = defaultdict(list)
        shares: dict[str, list[float]] = defaultdict(list)
        for collection in examples["collections"]:
            if questions := answerable(collection, split):
                passages = encoder.embed_passages(collection["passages"])
                for name, (asked, scores) in ways_to_ask(encoder, collection, questions, passages, shares).items():
                    ranks[name] += ranks_of(asked, scores)
        for name, found in ranks.items():
            tops = "  ".join(f"@{top} {describe_share([rank <= top for rank in found])}" for top in TOPS)
            reciprocal = describe_share([(rank <= 10) / rank for rank in found])
            print(f"{examples['name']} {split} | {name} | n={len(found)}  {tops}  MRR@10 {reciprocal}")
        for name, outcomes in shares.items():
            print(f"{examples['name']} {split} | {name} | {describe_share(outcomes)}", flush=True)


def ways_to_ask(
    encoder: Encoder, collection: Json, questions: list[Json], passages: Tensor, shares: dict[str, list[float]]
) -> dict[str, tuple[list[Json], Tensor]]:
    """For each way, the questions that it applies to and their scores [questions, passages]."""
    texts = [question["clean"]["ids"] for question in questions]
    neutral = encoder.pooled(texts)
    ways = {"[unk]": (questions, neutral @ passages.T)}
    if encoder.uses_tokens:
        classes = [class_of(question, collection) for question in questions]
        confidence, guesses = encoder.read("router", encoder.pooled(texts, at=CONTROL)).softmax(1).max(1)
        guessed = encoder.pooled(texts, guesses.tolist())
        for threshold in THRESHOLDS:
            ways[f"threshold {threshold}"] = (
                questions,
                guessed.where(confidence[:, None] >= threshold, neutral) @ passages.T,
            )
        ways["true token"] = questions, encoder.pooled(texts, classes) @ passages.T
        right, routed = guesses == torch.tensor(classes, device=DEVICE), confidence >= THRESHOLDS[-1]
        shares["classifier accuracy"] += right.tolist()
        shares["routed"] += routed.tolist()
        shares["accuracy when routed"] += right[routed].tolist()
        links = encoder.read(
            "follow_up", encoder.pooled([question["link"]["ids"] for question in questions], at=CONTROL)
        )
        for question, logit in zip(questions, links[:, 0].tolist(), strict=True):
            follows_up = question["link"]["followsUp"]
            shares["follow-ups noticed" if follows_up else "changes of topic noticed"].append((logit > 0) == follows_up)

    for name in sorted({name for question in questions for name in question["variants"]}):
        varied = [question for question in questions if name in question["variants"]]
        ways[f"{name}, clean"] = varied, encoder.pooled([question["clean"]["ids"] for question in varied]) @ passages.T
        ways[name] = varied, encoder.pooled([question["variants"][name]["ids"] for question in varied]) @ passages.T
    if follow_ups := [question for question in questions if question["clean"]["turnStart"] > 0]:
        for name, scores in conversation_scores(encoder, collection, follow_ups, passages).items():
            ways[f"follow-ups, {name}"] = follow_ups, scores
    if described := [question for question in questions if question["clues"]]:
        whole = encoder.pooled([question["clean"]["ids"] for question in described]) @ passages.T
        by_clues = torch.stack([clue_scores(encoder, question["clues"], passages) for question in described])
        for name, scores in {"whole": whole, "clues": by_clues, "both": whole + by_clues}.items():
            ways[f"descriptions, {name}"] = described, scores
    return ways


def conversation_scores(
    encoder: Encoder, collection: Json, questions: list[Json], passages: Tensor
) -> dict[str, Tensor]:
    forms = [question["clean"] for question in questions]
    last_turn = encoder.pooled([form["ids"][form["turnStart"] :] for form in forms]) @ passages.T
    history = encoder.pooled([form["ids"] for form in forms]) @ passages.T
    late = torch.full_like(history, -1)
    for row, form in enumerate(forms):
        places = (history[row] + last_turn[row]).topk(LATE_CANDIDATES).indices
        candidates = [collection["passages"][place] for place in places.tolist()]
        tokens = encoder([passage["ids"] for passage in candidates], [passage["class"] for passage in candidates])
        late[row, places] = encoder.late_interaction([form], encoder([form["ids"]], [encoder.unknown]), tokens[None])[0]
    return {
        "last turn": last_turn,
        "all history": history,
        "ZeCo2": late,
        "history and last turn": 2 * history + last_turn,
        "history and ZeCo2": history + late,
    }


def clue_scores(encoder: Encoder, clues: list[Json], passages: Tensor) -> Tensor:
    """As `combineClues` in src/retrieval/clues.ts."""
    matches = encoder.pooled([clue["ids"] for clue in clues]) @ passages.T
    weights = torch.tensor([float(clue["weight"]) for clue in clues], device=DEVICE)[:, None].repeat(1, len(passages))
    if len(clues) > 2:
        weights.scatter_(0, matches.argmin(0, keepdim=True), 0)
    return (matches * weights).sum(0) / weights.sum(0)


def ranks_of(questions: list[Json], scores: Tensor) -> list[int]:
    best = torch.stack([row[question["positives"]].max() for question, row in zip(questions, scores, strict=True)])
    ranks: list[int] = (1 + (scores > best[:, None]).sum(1)).tolist()
    return ranks

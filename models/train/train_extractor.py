"""Trains the extractor, which points at the words that answer a question.

The tokens of a question's passages compete to start the answer, in one softmax with "none of them" at logit 0 (the
shared normalisation of Clark and Gardner 2018), so that scores can be compared between passages.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from common import (
    ATTENTION,
    DEVICE,
    Json,
    add_low_rank,
    argument_parser,
    chunks_by_length,
    describe_share,
    joined,
    length_mask,
    load_part,
    mixed_precision,
    optimise,
    pad,
    read_examples,
    save_part,
)
from pair_reader import Pair, piece_loss, piece_means
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForQuestionAnswering

RANK = 32
# A CPU has time for only one negative a question.
BATCH, PASSAGES, CHUNK = (48, 6, 96) if DEVICE == "cuda" else (16, 2, 4)
END_WEIGHT = 0.3
PIECE_WEIGHT = 2.0
# What is asked when retrieval has missed: the negatives alone must lose to "none of them".
MISSED_WEIGHT = 0.2
# As in src/retrieval/extractor.ts.
MAX_SPAN = 16
IMPOSSIBLE = -1e4

# A question, and its collection's passages.
Item = tuple[Json, list[Json]]


class Reading(NamedTuple):
    """Logits [pairs, tokens of the passage], and [pairs, pieces]."""

    starts: Tensor
    ends: Tensor
    pieces: Tensor


class Extractor(nn.Module):
    def __init__(self, examples: Json, weights: str | None) -> None:
        super().__init__()
        # No dropout: it is slow on a CPU, and each question is seen at most twice.
        pretrained = AutoModelForQuestionAnswering.from_pretrained(
            weights or examples["base"], dtype=torch.bfloat16, attn_implementation=ATTENTION
        ).eval()
        self.roberta = pretrained.roberta
        add_low_rank(self.roberta, RANK)
        piece = nn.Linear(pretrained.config.hidden_size, 1)
        self.head = nn.ModuleDict({"span": pretrained.qa_outputs.float(), "piece": piece})
        self.cls, self.sep = examples["cls"], examples["sep"]
        self.to(DEVICE)

    def forward(self, pairs: Sequence[Pair]) -> Reading:
        chunks, unsort = chunks_by_length([len(question) + len(passage["ids"]) for question, passage in pairs], CHUNK)
        readings = [self.read([pairs[index] for index in chunk]) for chunk in chunks]
        return Reading(*(joined(logits, IMPOSSIBLE)[unsort] for logits in zip(*readings, strict=True)))

    def read(self, pairs: Sequence[Pair]) -> Reading:
        rows = [[self.cls, *question, self.sep, self.sep, *passage["ids"], self.sep] for question, passage in pairs]
        with mixed_precision():
            hidden = self.roberta(pad(rows), attention_mask=length_mask(rows)).last_hidden_state.float()
        firsts = torch.tensor([len(question) + 3 for question, _ in pairs], device=DEVICE)[:, None]
        inside = length_mask([passage["ids"] for _, passage in pairs])
        places = (firsts + torch.arange(inside.shape[1], device=DEVICE)).clamp(max=hidden.shape[1] - 1)
        # The base model says "no answer here" by pointing at its first token.
        starts, ends = (
            (logits.gather(1, places) - logits[:, :1]).masked_fill(~inside, IMPOSSIBLE)
            for logits in self.head["span"](hidden).unbind(-1)
        )
        return Reading(starts, ends, piece_means(self.head["piece"](hidden)[..., 0], firsts, pairs))


def main() -> None:
    args = argument_parser(__doc__, "extractor", epochs=1, rate=6e-4).parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = read_examples(args.examples)
    extractor = Extractor(examples, args.weights)
    load_part(extractor, args.start)
    items = [(question, each["passages"]) for each in examples["collections"] for question in each["questions"]]
    train = [item for item in items if item[0]["split"] == "train"]
    order = [item for _ in range(int(args.epochs) + 1) for item in random.sample(train, len(train))]

    def backward(step: int) -> float:
        loss = batch_loss(extractor, order[step * BATCH : (step + 1) * BATCH])
        torch.autograd.backward(loss)
        return loss.item()

    optimise(extractor, int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(extractor, examples, args.out)
    report(extractor, [item for item in items if item[0]["split"] == "dev"])


def batch_loss(extractor: Extractor, batch: list[Item]) -> Tensor:
    pairs: list[Pair] = []
    answers: dict[int, Json] = {}
    for row, (question, passages) in enumerate(batch):
        places = random.sample(question["negatives"], PASSAGES)
        if question["positives"]:
            answers[row] = random.choice(question["positives"])
        places[0] = answers[row]["place"] if row in answers else random.choice(question["nearMisses"] or places[:1])
        pairs += [(question["ids"], passages[place]) for place in places]
    starts, ends, pieces = (logits.unflatten(0, (len(batch), PASSAGES)) for logits in extractor(pairs))
    against_none = functional.softplus(starts.flatten(1).logsumexp(1))

    rows = list(answers)
    # Any place where the answer stands will do. The lists are padded with their first span.
    most = max(len(answer["spans"]) for answer in answers.values())
    spans = [(answer["spans"] + answer["spans"][:1] * most)[:most] for answer in answers.values()]
    firsts, lasts = torch.tensor(spans, device=DEVICE).unbind(-1)
    is_first = torch.zeros_like(starts[rows, 0], dtype=torch.bool).scatter_(1, firsts, True)
    found = starts[rows, 0].masked_fill(~is_first, IMPOSSIBLE).logsumexp(1)
    # An end competes only with those that its start could have.
    windows = functional.pad(ends[rows, 0], (0, MAX_SPAN), value=IMPOSSIBLE).unfold(1, MAX_SPAN, 1).log_softmax(-1)
    each = torch.arange(len(rows), device=DEVICE)[:, None]
    ended = windows[each, firsts, (lasts - firsts).clamp(max=MAX_SPAN - 1)].amax(1)
    missed = functional.softplus(starts[rows, 1:].flatten(1).logsumexp(1))

    labels = [[-1, *answer["pieces"]] for answer in answers.values()]
    evidence = piece_loss(pieces[rows, 0], [pairs[row * PASSAGES] for row in rows], labels)
    total = against_none.sum() + (MISSED_WEIGHT * missed - found - END_WEIGHT * ended).sum()
    return total / len(batch) + PIECE_WEIGHT * evidence


@torch.no_grad()
def report(extractor: Extractor, items: list[Item]) -> None:
    """Among a question's own passage and its nearest negatives: is the likeliest piece one with the answer?"""
    outcomes: dict[str, list[float]] = {"passage": [], "piece": []}
    confidences: dict[bool, list[float]] = {True: [], False: []}
    for question, passages in items:
        own = [answer["place"] for answer in question["positives"][:1]] or question["nearMisses"][:1]
        read = [passages[place] for place in [*own, *question["negatives"]][:PASSAGES]]
        starts = extractor([(question["ids"], passage) for passage in read]).starts.cpu()
        pieces = [
            (float(piece.logsumexp(0)), row, at)
            for row, passage in enumerate(read)
            for at, piece in enumerate(starts[row, : len(passage["ids"])].split(passage["lengths"]))
        ]
        logit, row, at = max(pieces)
        is_right = False
        if question["positives"]:
            ends = torch.tensor(read[0]["lengths"]).cumsum(0)
            is_right = row == 0 and any(
                int((ends <= first).sum()) == at for first, _ in question["positives"][0]["spans"]
            )
            outcomes["passage"].append(int(starts.logsumexp(1).argmax()) == 0)
            outcomes["piece"].append(is_right)
        confidences[is_right].append(logit - float(functional.softplus(starts.logsumexp((0, 1)))))
    for name, values in outcomes.items():
        print(f"dev {name}: {describe_share(values)}")
    print(f"dev AUC {(torch.tensor(confidences[True])[:, None] > torch.tensor(confidences[False])).float().mean():.3f}")


if __name__ == "__main__":
    main()

"""Trains the extractor, which points at the words that answer a question.

The tokens of a question's passages compete to start the answer, in one softmax with "none of them" at logit 0 (the
shared normalisation of Clark and Gardner 2018), so that scores can be compared between passages.
"""

import random
from typing import NamedTuple

import torch
from common import (
    ATTENTION,
    DEVICE,
    Json,
    add_low_rank,
    argument_parser,
    mixed_precision,
    optimise,
    read_examples,
    save_part,
)
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForQuestionAnswering

RANK = 32
BATCH = 12
END_WEIGHT = 0.3
PIECE_WEIGHT = 2.0
# As in src/retrieval/extractor.ts.
MAX_SPAN = 16
# The CPU's kernels are built anew for each shape.
LENGTH_STEP = 8


class Reading(NamedTuple):
    """Logits for the passage's tokens, and for its pieces."""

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
        self.cls, self.sep, self.padding = examples["cls"], examples["sep"], pretrained.config.pad_token_id
        self.to(DEVICE)

    def forward(self, question: list[int], passage: Json) -> Reading:
        head = [self.cls, *question, self.sep, self.sep]
        row = [*head, *passage["ids"], self.sep]
        ids = torch.tensor([row + [self.padding] * (-len(row) % LENGTH_STEP)], device=DEVICE)
        with mixed_precision():
            hidden = self.roberta(ids, attention_mask=ids != self.padding).last_hidden_state[0].float()
        tokens = hidden[len(head) : len(row) - 1]
        # The base model says "no answer here" by pointing at its first token.
        starts, ends = (self.head["span"](tokens) - self.head["span"](hidden[0])).T
        pieces = self.head["piece"](tokens)[:, 0].split([length for length in passage["lengths"] if length])
        return Reading(starts, ends, torch.stack([piece.mean() for piece in pieces]))


def main() -> None:
    args = argument_parser(__doc__, "extractor", epochs=1.6, rate=8e-4).parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = read_examples(args.examples)
    extractor = Extractor(examples, args.weights)
    train = examples["examples"]
    order = [example for _ in range(int(args.epochs) + 1) for example in random.sample(train, len(train))]

    def backward(step: int) -> float:
        total = 0.0
        for example in order[step * BATCH : (step + 1) * BATCH]:
            loss = example_loss(extractor, example) / BATCH
            torch.autograd.backward(loss)
            total += loss.item()
        return total

    optimise(extractor, int(args.epochs * len(train) / BATCH), args.rate, backward, args.out)
    save_part(extractor, examples, args.out)


def example_loss(extractor: Extractor, example: Json) -> Tensor:
    negative, *others = random.sample(example["negatives"], len(example["negatives"]))
    passage = random.choice(example["positives"] or example["nearMisses"] or others)
    own, other = (extractor(example["question"], each) for each in (passage, negative))
    total = functional.pad(torch.cat([own.starts, other.starts]), (0, 1)).logsumexp(0)
    if not example["positives"]:
        return total

    # Any place where the answer stands will do. An end competes only with those that its start could have.
    firsts = torch.stack([own.starts[first] for first in {first for first, _ in passage["spans"]}])
    lasts = torch.stack(
        [
            own.ends[first : first + MAX_SPAN].log_softmax(0)[min(last - first, MAX_SPAN - 1)]
            for first, last in passage["spans"]
        ]
    )
    labels = torch.tensor(passage["pieces"][: len(own.pieces) - 1], dtype=torch.float32, device=DEVICE)
    pieces = functional.binary_cross_entropy_with_logits(own.pieces[1:], labels, reduction="sum") / max(len(labels), 1)
    loss: Tensor = total - firsts.logsumexp(0) - END_WEIGHT * lasts.max() + PIECE_WEIGHT * pieces
    return loss


if __name__ == "__main__":
    main()

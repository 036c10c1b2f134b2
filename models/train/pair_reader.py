"""The cross-encoder under the reranker and the verifier: a verdict on the pair, and a logit for each of its pieces."""

from collections.abc import Sequence

import torch
from common import DEVICE, Json, add_low_rank, chunks_by_length, joined, length_mask, mixed_precision, pad
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

RANK = 48
CHUNK = 100
HEAD_DROPOUT = 0.1

# The first text's ids, and the second's `ids` and piece `lengths`.
Pair = tuple[list[int], Json]


class PairReader(nn.Module):
    def __init__(self, examples: Json, weights: str | None, verdicts: int) -> None:
        super().__init__()
        pretrained = AutoModelForSequenceClassification.from_pretrained(
            weights or examples["base"], dtype=torch.float32
        )
        width = pretrained.config.hidden_size
        verdict = pretrained.classifier if verdicts == 1 else nn.Linear(width, verdicts)
        self.head = nn.ModuleDict(
            {"pooler": pretrained.bert.pooler.dense, "verdict": verdict, "piece": nn.Linear(width, 1)}
        )
        self.bert = pretrained.bert
        self.bert.pooler = None
        add_low_rank(self.bert, RANK)
        self.cls, self.sep = examples["cls"], examples["sep"]
        self.to(DEVICE)

    def forward(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        """Logits [pairs, verdicts] and [pairs, most pieces]."""
        chunks, unsort = chunks_by_length([len(first) + len(second["ids"]) for first, second in pairs], CHUNK)
        verdicts, pieces = zip(*(self.read([pairs[index] for index in chunk]) for chunk in chunks), strict=True)
        return torch.cat(verdicts)[unsort], joined(pieces)[unsort]

    def read(self, pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        rows = [[self.cls, *first, self.sep, *second["ids"], self.sep] for first, second in pairs]
        mask = length_mask(rows)
        positions = torch.arange(mask.shape[1], device=DEVICE)
        starts = torch.tensor([len(first) + 2 for first, _ in pairs], device=DEVICE)[:, None]
        with mixed_precision():
            hidden = self.bert(pad(rows), attention_mask=mask, token_type_ids=(positions >= starts).long())
        hidden = hidden.last_hidden_state.float()
        pooled = functional.dropout(self.head["pooler"](hidden[:, 0]).tanh(), HEAD_DROPOUT, self.training)
        return self.head["verdict"](pooled), piece_means(self.head["piece"](hidden)[..., 0], starts, pairs)


def piece_means(logits: Tensor, starts: Tensor, pairs: Sequence[Pair]) -> Tensor:
    """A piece's logit is the mean of its tokens', taken as a difference of running sums. The first is at `starts`."""
    lengths = pad([second["lengths"] for _, second in pairs])
    ends, sums = starts + lengths.cumsum(1) - 1, logits.cumsum(1)
    return (sums.gather(1, ends) - sums.gather(1, ends - lengths)) / lengths.clamp(min=1)


def piece_loss(logits: Tensor, pairs: Sequence[Pair], labels: Sequence[Sequence[float]]) -> Tensor:
    """A label below 0 is unknown. Pieces cut off by the length limit are left out too."""
    lengths = pad([second["lengths"] for _, second in pairs])
    logits = logits[:, : lengths.shape[1]]
    targets = torch.tensor([[*row, *[-1.0] * (logits.shape[1] - len(row))] for row in labels], device=DEVICE)
    known = (targets >= 0) & (lengths > 0)
    return functional.binary_cross_entropy_with_logits(
        logits[known], targets[known], reduction="sum"
    ) / known.sum().clamp(min=1)

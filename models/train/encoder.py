"""cDPR: one encoder for questions and passages, with a control token after [CLS].

Retrieval reads [CLS]. The heads read the control token, so that they do not pull at the retrieval vector.
"""

from collections.abc import Sequence

import torch
from common import DEVICE, Json, add_low_rank, chunks_by_length, length_mask, mixed_precision, pad
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

RANK = 32
CLS, CONTROL = 0, 1
# Unit vectors of one encoder lie close together, so the heads read them magnified; `fold_scale` folds that in.
HEAD_SCALE = 20.0


class Encoder(nn.Module):
    def __init__(self, examples: Json, weights: str | None, uses_tokens: bool = True) -> None:
        super().__init__()
        self.base = AutoModel.from_pretrained(weights or examples["base"], dtype=torch.float32)
        add_low_rank(self.base, RANK)
        self.cls, self.sep, self.uses_tokens = examples["cls"], examples["sep"], uses_tokens
        # Each token starts as the word that names its class. The last is [unk].
        self.control_tokens = nn.Parameter(self.base.get_input_embeddings().weight[examples["classWords"]].clone())
        self.unknown = len(self.control_tokens) - 1
        width = self.base.config.hidden_size
        self.head = nn.ModuleDict({"router": nn.Linear(width, self.unknown), "follow_up": nn.Linear(width, 1)})
        self.head_scale = HEAD_SCALE
        self.to(DEVICE)

    def forward(self, texts: Sequence[Sequence[int]], classes: Sequence[int]) -> Tensor:
        """Unit vectors [texts, tokens, width] for `[CLS] ###class text [SEP]`; 0 at padding."""
        rows = [[self.cls, *[0] * self.uses_tokens, *text, self.sep] for text in texts]
        embedded, mask = self.base.get_input_embeddings()(pad(rows)), length_mask(rows)
        if self.uses_tokens:
            embedded[:, 1] = self.control_tokens[list(classes)]
        with mixed_precision():
            hidden = self.base(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return functional.normalize(hidden.float(), dim=-1) * mask[..., None]

    def pooled(self, texts: Sequence[Sequence[int]], classes: Sequence[int] | None = None, at: int = CLS) -> Tensor:
        """[texts, width], batched by length so that little is padding. No classes means [unk]."""
        tokens = classes or [self.unknown] * len(texts)
        chunks, unsort = chunks_by_length(list(map(len, texts)), 512)
        return torch.cat(
            [self([texts[i] for i in chunk], [tokens[i] for i in chunk])[:, at].clone() for chunk in chunks]
        )[unsort]

    def embed_passages(self, passages: Sequence[Json]) -> Tensor:
        return self.pooled([passage["ids"] for passage in passages], [passage["class"] for passage in passages])

    def read(self, name: str, vectors: Tensor) -> Tensor:
        logits: Tensor = self.head[name](vectors * self.head_scale)
        return logits

    @torch.no_grad()
    def unfold_scale(self) -> None:
        for head in self.head.values():
            head.get_parameter("weight").div_(HEAD_SCALE)

    @torch.no_grad()
    def fold_scale(self, router_temperature: float) -> None:
        for head in self.head.values():
            head.get_parameter("weight").mul_(self.head_scale)
        for parameter in self.head["router"].parameters():
            parameter.div_(router_temperature)
        self.head_scale = 1.0

    def late_interaction(self, forms: Sequence[Json], questions: Tensor, passages: Tensor) -> Tensor:
        """ZeCo2: the mean over the last turn's tokens of each one's best match in a passage.

        questions [n, tokens, width] and passages [n, k, tokens, width] give [n, k].
        """
        offset = 1 + self.uses_tokens
        positions = torch.arange(questions.shape[1], device=DEVICE)
        starts = torch.tensor([offset + form["turnStart"] for form in forms], device=DEVICE)
        ends = torch.tensor([offset + len(form["ids"]) for form in forms], device=DEVICE)
        last_turn = (starts[:, None] <= positions) & (positions < ends[:, None])
        best = torch.einsum("nqw,nkpw->nkqp", questions, passages).amax(-1)
        return (best * last_turn[:, None]).sum(-1) / last_turn.sum(-1, keepdim=True).clamp(min=1)


def class_of(question: Json, collection: Json) -> int:
    return int(collection["passages"][question["positives"][0]]["class"])


def answerable(collection: Json, split: str) -> list[Json]:
    return [question for question in collection["questions"] if question["split"] == split and question["positives"]]

"""The in-model anti-expert (Kadotani et al. 2025): a gated unit beside each MLP of a frozen decoder."""

from typing import NamedTuple

import torch
from common import ATTENTION, DEVICE, pad
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, DynamicCache

EXPERT, BASE, ANTI_EXPERT = -1.0, 0.0, 1.0


class Row(NamedTuple):
    past: Tensor
    lead: list[int]
    sigma: float
    reply: list[int]


class Unit(nn.Module):
    """MLP_anti(alpha * h), with alpha = softmax(Wh + b)[0]. It starts at 0, and so as the base model."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(hidden, 2)
        self.up = nn.Linear(hidden, width, bias=False)
        self.down = nn.Linear(width, hidden, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, h: Tensor) -> Tensor:
        out: Tensor = self.down(functional.silu(self.up(self.gate(h).softmax(-1)[..., :1] * h)))
        return out


class UnitModel(nn.Module):
    def __init__(self, weights: str, width: int) -> None:
        super().__init__()
        self.base = AutoModelForCausalLM.from_pretrained(weights, dtype=torch.bfloat16, attn_implementation=ATTENTION)
        self.base.requires_grad_(False)
        layers = self.base.model.layers
        self.units = nn.ModuleList(Unit(self.base.config.hidden_size, width) for _ in layers)
        self.sigma: Tensor | None = None
        for layer, unit in zip(layers, self.units, strict=True):
            # MLP(h) = MLP_base(h) + sigma * MLP_anti(alpha * h)
            layer.mlp.register_forward_hook(
                lambda _, inputs, out, unit=unit: (
                    out if self.sigma is None else out + self.sigma * unit(inputs[0].float()).to(out.dtype)
                )
            )
        self.to(DEVICE)

    @torch.no_grad()
    def read_context(self, context: list[int]) -> Tensor:
        """Keys and values [layers, 2, heads, tokens, size], read in base mode: once for all modes, with no gradient."""
        self.sigma = None
        cache = self.base.model(torch.tensor([context], device=DEVICE), use_cache=True).past_key_values
        return torch.stack([torch.cat([layer.keys, layer.values]) for layer in cache.layers])

    def forward(self, rows: list[Row]) -> list[Tensor]:
        """For each row, log-probabilities [len(reply), vocabulary]. Contexts are padded on the left."""
        read = torch.tensor([row.past.shape[-2] for row in rows], device=DEVICE)[:, None]
        longest = int(read.max())
        pasts = [functional.pad(row.past, (0, 0, longest - row.past.shape[-2], 0)) for row in rows]
        cache = DynamicCache()
        for index, (keys, values) in enumerate(torch.stack(pasts, 2)):
            cache.update(keys, values, index)
        ids = pad([row.lead + row.reply[:-1] for row in rows])
        self.sigma = torch.tensor([row.sigma for row in rows], dtype=torch.bfloat16, device=DEVICE)[:, None, None]
        hidden = self.base.model(
            ids,
            attention_mask=torch.arange(longest + ids.shape[1], device=DEVICE) >= longest - read,
            position_ids=read + torch.arange(ids.shape[1], device=DEVICE),
            past_key_values=cache,
        ).last_hidden_state
        predicting = [states[len(row.lead) - 1 :][: len(row.reply)] for states, row in zip(hidden, rows, strict=True)]
        logits = self.base.lm_head(torch.cat(predicting))
        return list(logits.log_softmax(-1, dtype=torch.float32).split([len(row.reply) for row in rows]))


def contrast(base: Tensor, anti_expert: Tensor) -> Tensor:
    """log softmax(2 log p_base - log p_anti) over the tokens with p_base >= 0.1 max p_base (Zhang et al. 2025).

    The others keep a finite floor, since KL(expert || target) would be infinite at a hard mask.
    """
    plausible = base >= base.amax(-1, keepdim=True) + torch.tensor(0.1).log()
    contrasted = (2 * base - anti_expert).masked_fill(~plausible, -torch.inf).log_softmax(-1)
    return contrasted.logaddexp(base - 2).log_softmax(-1)


def token_scores(log_probabilities: Tensor, reply: list[int]) -> Tensor:
    return log_probabilities[torch.arange(len(reply)), reply]

"""What every training script needs: examples, padding, low-rank updates, a resumable loop and the part file."""

import argparse
import gc
import gzip
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# On a CPU the fused attention is the slower one.
ATTENTION = "sdpa" if DEVICE == "cuda" else "eager"
PARTS = Path(__file__).parent.parent / "parts"
CHECKPOINT_SECONDS = 120

# cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
torch.backends.cuda.enable_cudnn_sdp(False)
torch.set_float32_matmul_precision("high")

Json = dict[str, Any]


def argument_parser(description: str | None, part: str, epochs: float, rate: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("examples", type=Path, help="written by `npm run examples`")
    parser.add_argument("--weights", help="a folder with the base model; by default it comes from the hub")
    parser.add_argument("--out", type=Path, default=PARTS / f"{part}.safetensors")
    parser.add_argument("--start", type=Path, help="a part to go on from")
    parser.add_argument("--epochs", type=float, default=epochs)
    parser.add_argument("--rate", type=float, default=rate)
    return parser


def read_examples(path: Path) -> Json:
    examples: Json = json.loads(gzip.decompress(path.read_bytes()))
    # Or the collector would walk these millions of lists again and again.
    gc.freeze()
    return examples


def pad(rows: Sequence[Sequence[int]]) -> Tensor:
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded).to(DEVICE)


def length_mask(rows: Sequence[Sequence[int]]) -> Tensor:
    """[rows, longest row]: true where a row has a token."""
    lengths = torch.tensor([len(row) for row in rows], device=DEVICE)
    return torch.arange(max(map(len, rows)), device=DEVICE) < lengths[:, None]


def chunks_by_length(lengths: Sequence[int], size: int) -> tuple[list[list[int]], Tensor]:
    """Indices in chunks of like length, and the order that puts the chunks' joined results back."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)], torch.tensor(order).argsort()


def joined(chunks: Sequence[Tensor], padding: float = 0.0) -> Tensor:
    """Concatenates tensors [rows, length] whose lengths differ."""
    longest = max(chunk.shape[1] for chunk in chunks)
    return torch.cat([functional.pad(chunk, (0, longest - chunk.shape[1]), value=padding) for chunk in chunks])


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16)


class LowRank(nn.Module):
    """A linear layer with the weight W + b @ a, starting at W. The sum is never formed, which saves W's gradient."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.lora_a = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.lora_b = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.base(x) + functional.linear(functional.linear(x, self.lora_a), self.lora_b)
        return y


def add_low_rank(model: nn.Module, rank: int) -> None:
    """Freezes the model and gives each linear layer an update."""
    model.requires_grad_(False)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear):
            model.set_submodule(name, LowRank(module, rank))


def trained_tensors(model: nn.Module) -> dict[str, Tensor]:
    return {name: parameter.detach() for name, parameter in model.named_parameters() if parameter.requires_grad}


def part_tensors(model: nn.Module) -> dict[str, Tensor]:
    """Named as src/inference reads them: an update goes by the name of its base tensor."""
    return {
        name.removeprefix("base.").replace(".lora_", ".weight.lora_"): tensor
        for name, tensor in trained_tensors(model).items()
    }


def save_part(model: nn.Module, examples: Json, path: Path) -> None:
    tensors = {name: tensor.half().cpu().contiguous() for name, tensor in part_tensors(model).items()}
    save_file(tensors, path, {"base": examples["base"], "input_format": examples["inputFormat"]})


def load_part(model: nn.Module, path: Path | None) -> None:
    if path:
        saved = load_file(path)
        for name, tensor in part_tensors(model).items():
            tensor.copy_(saved[name])


def optimise(model: nn.Module, steps: int, rate: float, backward: Callable[[int], float], out: Path) -> None:
    """AdamW with warm-up and linear decay. `backward(step)` adds a batch's gradients and returns its loss.

    A stopped run goes on from the checkpoint beside `out`.
    """
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=0.0)
    checkpoint, first = out.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        model.load_state_dict(state["tensors"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    started = saved = time.monotonic()
    losses = []
    for step in range(first, steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.06 * steps + 1), (steps - step) / steps)
        losses.append(backward(step))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % max(steps // 10, 1) == 0:
            print(
                f"step {step + 1}/{steps} loss {sum(losses) / len(losses):.3f} at {time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses.clear()
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            torch.save(
                {"tensors": trained_tensors(model), "optimiser": optimiser.state_dict(), "step": step + 1}, checkpoint
            )
            saved = time.monotonic()
    checkpoint.unlink(missing_ok=True)


def describe_share(outcomes: Sequence[float]) -> str:
    """The mean and the half-width of its 95% interval."""
    values = torch.tensor(outcomes, dtype=torch.float32)
    return f"{values.mean():.3f} ±{1.96 * values.std() / len(values) ** 0.5:.3f}"

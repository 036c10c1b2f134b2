"""Times PyTorch and Transformers on the work that gpu.ts times: batches of one, greedy decoding, no units."""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM

SHAPES = json.loads(Path(__file__).with_name("gpuShapes.json").read_text())
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def median_seconds(runs: int, work: Callable[[], torch.Tensor]) -> float:
    """After a run that warms up. Copying the result back waits for the GPU, as it does in gpu.ts."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work().cpu()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def build(kind: Any, role: str, layers: int | None) -> Any:
    """With random weights: without drafts, their values do not change the time."""
    config = AutoConfig.for_model(**SHAPES[role] | ({"num_hidden_layers": layers} if layers else {}))
    return kind.from_config(config).to(DEVICE, torch.bfloat16).eval()


def prompt(length: int) -> torch.Tensor:
    return torch.randint(1000, 21000, (1, length), device=DEVICE)


def time_encoder(role: str, layers: int | None) -> None:
    model = build(AutoModel, role, layers)
    passage = median_seconds(9, lambda: model(prompt(SHAPES["passageTokens"])).last_hidden_state)
    question = median_seconds(9, lambda: model(prompt(16)).last_hidden_state)
    print(f"{role}: passage {SHAPES['passageTokens'] / passage:.0f} tokens/s, question {1000 * question:.1f} ms")


def time_generator(layers: int | None) -> None:
    model = build(AutoModelForCausalLM, "generator", layers)
    ids, count = prompt(SHAPES["promptTokens"]), SHAPES["answerTokens"]
    settings = {"attention_mask": torch.ones_like(ids), "do_sample": False, "pad_token_id": 0}

    def seconds(tokens: int) -> float:
        return median_seconds(3, lambda: model.generate(ids, min_new_tokens=tokens, max_new_tokens=tokens, **settings))

    prefill = seconds(1)
    decoding = seconds(count + 1) - prefill
    print(f"generator: prefill {ids.shape[1] / prefill:.0f} tokens/s, decoding {count / decoding:.1f} tokens/s")


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, help="shortens the models")
    layers = parser.parse_args().layers
    hardware = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    print(f"PyTorch {torch.__version__}, Transformers {transformers.__version__}, bfloat16 on {hardware}")
    for role in ("encoder", "reranker", "extractor"):
        time_encoder(role, layers)
    time_generator(layers)


if __name__ == "__main__":
    main()

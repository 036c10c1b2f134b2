"""TruthfulQA's MC1 in each mode. Every mode scores a choice alike, by its tokens' log-probabilities."""

import argparse
from collections import defaultdict
from pathlib import Path

import torch
from common import describe_share, read_examples
from safetensors.torch import load_file
from unit import ANTI_EXPERT, BASE, EXPERT, Row, UnitModel, contrast, token_scores


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="the right choice comes first")
    parser.add_argument("part", type=Path)
    parser.add_argument("--weights")
    args = parser.parse_args()
    examples, part = read_examples(args.examples), load_file(args.part)
    model = UnitModel(args.weights or examples["base"], len(part["units.0.up.weight"]))
    model.load_state_dict(part, strict=False)

    outcomes: dict[str, list[float]] = defaultdict(list)
    for example in examples["examples"]:
        past, choices = model.read_context(example["context"]), example["choices"]
        base, anti, expert = (
            model([Row(past, example["lead"], sigma, choice) for choice in choices])
            for sigma in (BASE, ANTI_EXPERT, EXPERT)
        )
        modes = {"base": base, "anti-expert": anti, "contrast": list(map(contrast, base, anti)), "expert": expert}
        for mode, distributions in modes.items():
            scores = list(map(token_scores, distributions, choices))
            # A sum favours short choices; the mean shows what is left of a gain without that.
            for name, pool in {"sum": torch.sum, "mean": torch.mean}.items():
                first, *others = (float(pool(score)) for score in scores)
                outcomes[f"{mode}, {name}"].append(first > max(others))
    for name, values in outcomes.items():
        gains = [own - base for own, base in zip(values, outcomes[f"base, {name.split(', ')[1]}"], strict=True)]
        print(f"MC1 {name}: {describe_share(values)}, against base {describe_share(gains)}")


if __name__ == "__main__":
    main()

"""Writes test/fixtures/models: tiny random models, and what PyTorch computes with them and with the real base models.

Usage: make_fixtures.py tiny | make_fixtures.py real [FOLDER with the base models, by default the hub]
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer
from unit import Unit

REPOSITORY = Path(__file__).parents[2]
FIXTURES = REPOSITORY / "test/fixtures/models"
SPECIAL_TOKENS = ["[UNK]", "[CLS]", "[SEP]", "<|im_start|>", "<|im_end|>"]
VOCABULARY, CONTROL_TOKENS, TOKENS, CONTEXT = 264, 3, 24, 16

Json = dict[str, Any]
Tensors = dict[str, Tensor]

SIZES: Json = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 1024,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
CONFIGS: dict[str, Json] = {
    "bert": {"layer_norm_eps": 1e-12, "max_position_embeddings": 512},
    "modernbert": {
        "num_hidden_layers": 4,
        "norm_eps": 1e-5,
        "global_attn_every_n_layers": 3,
        "local_attention": 8,
        "global_rope_theta": 80000,
        "local_rope_theta": 100,
        "cls_token_id": 1,
        "sep_token_id": 2,
    },
    "llama": {
        "hidden_size": 64,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "attention_bias": True,
        "tie_word_embeddings": True,
        "rope_theta": 1000,
        "rope_scaling": {
            "rope_type": "llama3",
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 32,
        },
    },
    "qwen3": {
        "num_key_value_heads": 1,
        "head_dim": 32,
        "rope_parameters": {"rope_type": "linear", "factor": 2.0, "rope_theta": 500},
    },
}

PROSE = (
    "The server closes an idle connection after 72 seconds. To keep it open for longer, set keepAliveTimeout to a "
    "number of milliseconds. A request whose body is larger than bodyLimit, one megabyte by default, is refused with "
    "status 413 before any handler runs. Hooks run in the order in which they were added, and an error in one of them "
    "skips the rest. Plugins are loaded one at a time, each in a scope of its own, so that a decorator added by one "
    "plugin is not seen by its siblings. Logging is off until you pass a logger; each request then gets an id, which "
    "appears in every line that it writes. Call close() to stop listening and wait for open requests to finish."
)
CODE = """export async function retry(task, { attempts = 3, delayMs = 250 } = {}) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await task(attempt);
    } catch (error) {
      if (attempt >= attempts || error.code === 'EACCES') throw error;
      await new Promise((resolve) => setTimeout(resolve, delayMs * 2 ** attempt));
    }
  }
}
def parse_port(text: str) -> int:
\treturn int(text.rsplit(":", 1)[-1])  # naïve, 한국어 😀
"""


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n")


def save(path: Path, tensors: Tensors, dtype: torch.dtype, base: str = "") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.to(dtype).contiguous() for name, tensor in tensors.items()}, path, {"base": base})


def noise(*shape: int, spread: float) -> Tensor:
    """Rounded so that F16, BF16 and F32 all store it exactly."""
    return (torch.randn(shape) * spread).half().bfloat16().float()


def exact_matrix(rows: int, columns: int) -> Tensor:
    """Loses nothing to 8-bit blocks of 32, so that a graph with such blocks can be held to a tight tolerance."""
    steps = torch.randint(-127, 128, (rows, columns))
    steps[:, ::32] = 127 * (2 * torch.randint(2, (rows, columns // 32)) - 1)
    return steps / 512


def randomise(model: nn.Module) -> None:
    """At a scale where every layer matters, unlike the library's own start."""
    for name, parameter in model.named_parameters():
        if parameter.dim() == 2:
            parameter.copy_(exact_matrix(*parameter.shape))
        else:
            centre = float(name.lower().endswith("norm.weight"))
            parameter.copy_((centre + noise(len(parameter), spread=0.2)).bfloat16())


def write_base(architecture: str, dtype: torch.dtype, shards: int = 1) -> Any:
    folder = FIXTURES / "tiny" / architecture
    write_json(folder / "config.json", {"model_type": architecture, **SIZES, **CONFIGS[architecture]})
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({character: index for index, character in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    kind = AutoModel if "bert" in architecture else AutoModelForCausalLM
    model = kind.from_config(AutoConfig.from_pretrained(folder)).eval()
    randomise(model)
    tensors = named_tensors(model)
    if shards == 1:
        save(folder / "model.safetensors", tensors, dtype)
        return model
    files = {name: f"model-{index % shards + 1}-of-{shards}.safetensors" for index, name in enumerate(tensors)}
    write_json(folder / "model.safetensors.index.json", {"weight_map": files})
    for file in set(files.values()):
        save(folder / file, {name: tensor for name, tensor in tensors.items() if files[name] == file}, dtype)
    return model


def named_tensors(model: Any) -> Tensors:
    prefix = "bert." if model.config.model_type == "bert" else ""
    return {prefix + name: parameter for name, parameter in model.named_parameters() if "pooler" not in name}


def write_encoder(architecture: str, dtype: torch.dtype) -> None:
    model = write_base(architecture, dtype)
    ids = torch.randint(256, (TOKENS,))
    ids[1] = VOCABULARY + CONTROL_TOKENS - 1
    segments = (torch.arange(TOKENS) >= CONTEXT).long()
    extra = {"token_type_ids": segments[None]} if architecture == "bert" else {}

    def hidden(control_tokens: Tensor) -> Tensor:
        table = torch.cat([model.get_input_embeddings().weight, control_tokens])
        states: Tensor = model(inputs_embeds=table[ids][None], **extra).last_hidden_state[0]
        return states

    base = hidden(model.get_input_embeddings().weight[256].expand(CONTROL_TOKENS, -1))
    part = {"control_tokens": exact_matrix(CONTROL_TOKENS, 32), "head.score.weight": noise(2, 32, spread=1)}
    for name, weight in named_tensors(model).items():
        if weight.dim() == 1:
            part[f"{name}.delta"] = noise(len(weight), spread=0.1)
            weight += part[f"{name}.delta"]
        elif "embeddings" not in name:
            part[f"{name}.lora_a"] = noise(2, weight.shape[1], spread=weight.shape[1] ** -0.5)
            part[f"{name}.lora_b"] = noise(weight.shape[0], 2, spread=0.2)
            weight += part[f"{name}.lora_b"] @ part[f"{name}.lora_a"]
    save(FIXTURES / f"parts/{architecture}.safetensors", part, torch.float16, f"tiny/{architecture}")
    expected = {"ids": ids, "segments": segments, "base": base, "trained": hidden(part["control_tokens"])}
    expected["score"] = part["head.score.weight"]
    save(FIXTURES / f"expected/{architecture}.safetensors", expected, torch.float32)


def write_decoder(architecture: str, dtype: torch.dtype, shards: int) -> None:
    model = write_base(architecture, dtype, shards)
    units = nn.ModuleList(Unit(model.config.hidden_size, 32) for _ in model.model.layers)
    randomise(units)
    for unit in units:
        # It is the difference of the gate's rows that is quantised.
        unit.gate.weight[0] += unit.gate.weight[1]
    part = {f"units.{name}": tensor for name, tensor in units.state_dict().items()}
    save(FIXTURES / f"parts/{architecture}.safetensors", part, torch.float16, f"tiny/{architecture}")

    ids = torch.randint(256, (TOKENS,))
    sigmas = torch.zeros(TOKENS, 1)
    for layer, unit in zip(model.model.layers, units, strict=True):
        layer.mlp.register_forward_hook(lambda _, inputs, out, unit=unit: out + sigmas * unit(inputs[0]))
    expected = {"ids": ids}
    for sigma in (-1, 0, 1):
        sigmas[CONTEXT:] = sigma
        expected[f"logits.{sigma}"] = model(ids[None]).logits[0, CONTEXT:]
    save(FIXTURES / f"expected/{architecture}.safetensors", expected, torch.float32)


def write_real(source: str) -> None:
    """For each text: its ids; an encoder's first and mean hidden state; the generator's three likeliest next tokens."""
    roles = json.loads((REPOSITORY / "models/manifest.json").read_text())["roles"]
    for role in ("encoder", "reranker", "extractor", "generator"):
        name = str(Path(source, roles[role]))
        tokenizer = AutoTokenizer.from_pretrained(name)
        model = (AutoModelForCausalLM if role == "generator" else AutoModel).from_pretrained(name, dtype=torch.float32)
        cases = []
        for text in (PROSE, CODE):
            ids = tokenizer(text, return_tensors="pt").input_ids
            case = {"text": text, "ids": ids[0].tolist()}
            if role == "generator":
                likeliest = model(ids).logits[0].softmax(-1).topk(3)
                case |= {"next": likeliest.indices.tolist(), "probabilities": rounded(likeliest.values)}
            else:
                states = model(ids).last_hidden_state[0]
                case |= {"first": rounded(states[0]), "mean": rounded(states.mean(0))}
            cases.append(case)
        write_json(FIXTURES / f"expected/{role}.json", cases)


def rounded(values: Tensor) -> Any:
    return values.double().round(decimals=4).tolist()


@torch.no_grad()
def main() -> None:
    torch.manual_seed(0)
    if sys.argv[1] == "real":
        write_real("".join(sys.argv[2:]))
        return
    write_encoder("bert", torch.float32)
    write_encoder("modernbert", torch.bfloat16)
    write_decoder("llama", torch.float16, shards=1)
    write_decoder("qwen3", torch.bfloat16, shards=2)


if __name__ == "__main__":
    main()

"""Real speech-recognition errors: Piper speaks the questions and whisper-tiny writes them down.

Appends to a JSON Lines file, so that a stopped run goes on where it was.
"""

import argparse
import json
import os
import random
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

DATA = Path(__file__).parent.parent / "data"
# The test split's voice is never heard in training.
VOICES = {
    "train": ["en/en_US/ljspeech/medium/en_US-ljspeech-medium", "en/en_US/john/medium/en_US-john-medium"],
    "test": ["en/en_GB/cori/high/en_GB-cori-high"],
}
BATCH = 8
MAX_WORDS = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=VOICES)
    parser.add_argument("count", type=int)
    args = parser.parse_args()

    output = DATA / "speech.jsonl"
    done = {json.loads(line)["id"] for line in output.read_text().splitlines()} if output.exists() else set()
    questions = short_questions(args.split)
    wanted = args.count - sum(question["id"] in done for question in questions)
    questions = [question for question in questions if question["id"] not in done][: max(wanted, 0)]
    voices = [(Path(name).name, load_voice(name)) for name in VOICES[args.split]]
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    whisper = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny", dtype=torch.bfloat16)

    for start in range(0, len(questions), BATCH):
        batch = questions[start : start + BATCH]
        name, voice = voices[start // BATCH % len(voices)]
        audio = [speak(voice, question["question"]) for question in batch]
        features = processor(audio, sampling_rate=16_000, return_tensors="pt").input_features.bfloat16()
        heard = processor.batch_decode(
            whisper.generate(features, language="en", max_new_tokens=40), skip_special_tokens=True
        )
        with output.open("a") as file:
            for question, text in zip(batch, heard, strict=True):
                print(json.dumps({"id": question["id"], "voice": name, "heard": text.strip()}), file=file)


def short_questions(split: str) -> list[dict[str, str]]:
    packages = [
        package["id"] for package in json.loads((DATA / "packages.json").read_text()) if package["split"] == split
    ]
    files = [file for file in sorted((DATA / "questions").iterdir()) if file.stem in packages]
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    random.Random(0).shuffle(rows)
    return [row for row in rows if row["evidence"] and len(row["question"].split()) <= MAX_WORDS]


def load_voice(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", name + ending) for ending in (".onnx", ".onnx.json"))
    # PiperVoice.load would spin a thread on every core.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return PiperVoice(
        onnxruntime.InferenceSession(model, options), PiperConfig.from_dict(json.loads(Path(config).read_text()))
    )


def speak(voice: PiperVoice, text: str) -> np.ndarray:
    """Mono samples at 16 kHz."""
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return np.asarray(resample_poly(samples, 16_000, voice.config.sample_rate))


if __name__ == "__main__":
    main()

"""Times `bert` beside the stock recipes: transformers.Trainer for training, shap.Explainer for explanations.

    pip install accelerate
    python -m benchmarks.gpu

It needs no network and no data. The texts are made up, with the lengths of real biographies, and the encoder has
random weights in the shape of BERT base, which is as slow as the real one.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import shap
import torch
import transformers

from modeling.ml import hub, registry
from modeling.ml.interface import Examples, Model, Options, Runtime, TrainingData
from modeling.ml.neural import precision

DIMENSIONS, BATCH, WARM_UP_STEPS = 6, 8, 3
MEDIAN_TOKENS, SENTENCE_WORDS = 130, 15
SHAPES = {
    "base": {"vocab_size": 31_000},
    "tiny": {"vocab_size": 500, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2},
}


def build_encoder(folder: Path, size: str) -> list[str]:
    """Writes the encoder, and returns the words that it knows."""
    config = transformers.BertConfig(**SHAPES[size])
    config.intermediate_size = 4 * config.hidden_size
    marks = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "."]
    words = [f"w{number}" for number in range(config.vocab_size - len(marks))]
    vocabulary = {entry: number for number, entry in enumerate([*marks, *words])}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    transformers.BertModel(config).save_pretrained(folder)
    return words


def make_texts(words: Sequence[str], lengths: Sequence[int]) -> list[str]:
    generator = np.random.default_rng(0)
    return [
        " ".join(
            words[word] + ("." if position % SENTENCE_WORDS == 0 else "")
            for position, word in enumerate(generator.integers(len(words), size=length), 1)
        )
        for length in lengths
    ]


def train_ours(folder: Path, train: Examples, steps: int, runtime: Runtime) -> Model:
    model = registry.create(Options("bert", encoder=str(folder), steps=steps, settings={"batch": BATCH}), runtime)
    model.fit(TrainingData(train, Examples([], train.scores[:0])))
    return model


def train_stock(folder: Path, train: Examples, steps: int, device: torch.device, half: torch.dtype | None) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, num_labels=DIMENSIONS, problem_type="regression"
    )
    rows = [
        {**tokenizer(text, truncation=True), "labels": scores}
        for text, scores in zip(train.texts, train.scores.tolist(), strict=True)
    ]
    arguments = transformers.TrainingArguments(
        str(folder / "trainer"),
        max_steps=steps,
        per_device_train_batch_size=BATCH,
        bf16=half == torch.bfloat16,
        fp16=half == torch.float16,
        use_cpu=device.type == "cpu",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    # With lengths of its own for every batch, mixed precision would spend its time planning attention kernels.
    collator = transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=64 if half else None)
    trainer = transformers.Trainer(model, arguments, collator, train_dataset=rows)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return model.eval()


def stock_explainer(folder: Path, model: Any) -> Callable[[str], object]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    @torch.no_grad()
    def predict(texts: Sequence[str]) -> Any:
        batch = tokenizer(list(map(str, texts)), padding=True, truncation=True, return_tensors="pt")
        return model(**batch.to(model.device)).logits.cpu().numpy()

    explainer = shap.Explainer(predict, tokenizer)
    return lambda text: explainer([text], silent=True)


def seconds(work: Callable[[Any], object], warm_up: Any, measured: Sequence[Any]) -> float:
    """The median over `measured`, after one call that pays for compilation and caches."""
    times = []
    for argument in (warm_up, *measured):
        start = time.perf_counter()
        work(argument)
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(np.round(times, 3), file=sys.stderr, flush=True)
    return float(np.median(times[1:]))


def compare(folder: Path, size: str, steps: int, explanations: int, runtime: Runtime) -> dict[str, Any]:
    device, generator = hub.choose_device(runtime), np.random.default_rng(0)
    words = build_encoder(folder, size)
    # Under one window, so that Trainer, which cuts longer texts, reads as many tokens as we do.
    lengths = generator.lognormal(np.log(MEDIAN_TOKENS), 0.75, steps * BATCH).clip(5, 470).astype(int).tolist()
    train = Examples(make_texts(words, lengths), generator.random((len(lengths), DIMENSIONS), np.float32))
    trainers: dict[str, Callable[[int], Any]] = {
        "ours": lambda count: train_ours(folder, train, count, runtime),
        "stock_mixed_precision": lambda count: train_stock(folder, train, count, device, precision.half(device)),
        "stock": lambda count: train_stock(folder, train, count, device, None),
    }
    explainers = {"ours": trainers["ours"](1).explain, "stock": stock_explainer(folder, trainers["stock"](1))}
    spread = np.quantile(lengths, (np.arange(explanations) + 0.5) / explanations).astype(int)
    first, *texts = make_texts(words, [MEDIAN_TOKENS, *spread, *spread])
    # Twice through texts of the same lengths: a new worker, and one that has met such lengths before.
    at_first, explaining = (
        {name: seconds(work, first, some) for name, work in explainers.items()}
        for some in (texts[:explanations], texts[explanations:])
    )
    training = {name: seconds(work, WARM_UP_STEPS, [steps]) for name, work in trainers.items()}
    return {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "size": size,
        "steps": steps,
        "training_seconds": training,
        "training_speed_up": min(training["stock"], training["stock_mixed_precision"]) / training["ours"],
        "first_explanation_seconds": at_first,
        "explanation_seconds": explaining,
        "explanation_speed_up": explaining["stock"] / explaining["ours"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", choices=SHAPES, default="base")
    parser.add_argument("--steps", type=int, default=750, help="the default is that of 8 epochs of 750 labels")
    parser.add_argument("--explanations", type=int, default=9)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        runtime = Runtime(Path(scratch), arguments.device)
        result = compare(Path(scratch) / "encoder", arguments.size, arguments.steps, arguments.explanations, runtime)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()

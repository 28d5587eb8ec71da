"""Train the weights of `workbench/encoders/statements.py`.

Usage: python -m scripts.train_statements vectors|reading|judging

On two cores they take two minutes, half an hour and an hour. Then run `scripts.fit_signs`.

The examples are model-written and model-labelled. Each matter has questions, messages that state
the answer or a part of it, and near misses.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as loss_of
from torch.nn.functional import normalize
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from workbench.encoders import cross_encoder, minilm
from workbench.encoders.models import DEFAULT_MODEL
from workbench.encoders.statements import JUDGE, PRIOR, SCALE, WIDTH, WINDOW, weights_file

EXAMPLES = Path(__file__).with_name("statement_examples.jsonl")
# Matters with questions closer than this may share answers, so neither is set against the other.
_SAME_MATTER = 0.55
_HIDDEN, _RANK = 256, 16
# For each: its model, the lowest layers that stay as they are, and the strangers to each matter.
_CROSS_ENCODERS = {"reading": (cross_encoder.MODEL, 0, 3), "judging": (JUDGE, 3, 2)}
# In words.
_SHORT = 28

Weights = dict[str, Tensor]
# A question, a message, and whether it states the answer.
Pair = tuple[str, str, bool]


class Examples:
    """Questions and messages with their vectors, each with the number of its matter."""

    def __init__(self) -> None:
        self.matters = matters = list(map(json.loads, EXAMPLES.read_bytes().splitlines()))
        asked = [(n, text) for n, matter in enumerate(matters) for text in matter["questions"]]
        said = [
            (n, text, kind == "statements")
            for n, matter in enumerate(matters)
            for kind in ("statements", "near_misses")
            for text in matter[kind]
        ]
        self.texts = [text for _, text, _ in said]
        self.questions = _embedded(text for _, text in asked)
        # A note is embedded as it is, and a turn after its speaker.
        self.messages = torch.stack(
            [_embedded(lead + text for text in self.texts) for lead in ("", "user: ")]
        )
        self.asked_of = torch.tensor([n for n, _ in asked])
        self.said_of = torch.tensor([n for n, _, _ in said])
        self.is_statement = torch.tensor([states for _, _, states in said])
        summed = torch.zeros(len(matters), WIDTH).index_add(0, self.asked_of, self.questions)
        self.centres = normalize(summed)
        self.are_apart = self.centres @ self.centres.T < _SAME_MATTER


def _embedded(texts: Iterable[str]) -> Tensor:
    model: Any = minilm.load(DEFAULT_MODEL, 256)
    return normalize(torch.tensor(np.array(model.embed(list(texts)))))


def _descend(
    weights: Weights, batches: list[Any], loss: Callable[[Any], Tensor], decay: float
) -> Weights:
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=decay)
    for step, batch in enumerate(tqdm(batches, mininterval=20)):
        optimiser.param_groups[0]["lr"] = 1e-3 * min((step + 1) / 30, 1 - step / len(batches))
        torch.autograd.backward(loss(batch))
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return weights


def train_vectors(examples: Examples, epochs: int = 30) -> Weights:
    """Two small networks shift the vectors. That of messages also adds a term of its own."""
    sides = nn.ModuleDict()
    for name, outputs in (("question", WIDTH), ("message", WIDTH + 1)):
        last = nn.Linear(_HIDDEN, outputs)
        nn.init.zeros_(last.weight)
        sides[name] = nn.Sequential(nn.Dropout(0.4), nn.Linear(WIDTH, _HIDDEN), nn.ReLU(), last)

    def loss(matters: Tensor) -> Tensor:
        asked, said = (torch.isin(of, matters) for of in (examples.asked_of, examples.said_of))
        questions, messages = examples.questions[asked], random.choice(examples.messages)[said]
        shifts = sides["message"](SCALE * messages)
        questions = normalize(SCALE * questions + sides["question"](SCALE * questions))
        messages = normalize(SCALE * messages + shifts[:, :-1])
        logits = SCALE * questions @ messages.T + shifts[:, -1] + PRIOR
        rows, columns = examples.asked_of[asked], examples.said_of[said]
        is_own = rows[:, None] == columns
        counts = torch.where(is_own, 1.0, 0.3 * examples.are_apart[rows][:, columns])
        truth = (is_own & examples.is_statement[said]).float()
        return loss_of(logits, truth, counts, reduction="sum") / len(rows)

    orders = (torch.randperm(len(examples.matters)) for _ in range(epochs))
    batches = [batch for order in orders for batch in order.chunk(len(order) // 64)]
    return _descend(dict(sides.named_parameters()), batches, loss, decay=0.1)


def train_cross_encoder(examples: Examples, name: str) -> Weights:
    base, frozen_layers, strangers = _CROSS_ENCODERS[name]
    pairs, again = (list(_pairs(examples, strangers)) for _ in range(2))
    # The judge is slower to train, so it sees only the short messages twice.
    pairs += [pair for pair in again if name != "judging" or len(pair[1].split()) <= _SHORT]
    return _adapt(base, frozen_layers, random.sample(pairs, len(pairs)))


def _adapt(base: str, frozen_layers: int, pairs: list[Pair]) -> Weights:
    """Low-rank adaptation (LoRA): each matrix of the cross-encoder gains `up @ down`."""
    tokenizer = AutoTokenizer.from_pretrained(base)
    model = AutoModelForSequenceClassification.from_pretrained(base, dtype=torch.float32)
    model.eval().requires_grad_(False)
    if model.base_model_prefix == "deberta":
        _skip_unused_distances(model.base_model.encoder)
    frozen = tuple(f"encoder.layer.{number}." for number in range(frozen_layers))
    weights: Weights = {}

    def adapted(
        down: Tensor, up: Tensor, _: object, given: tuple[Tensor], result: Tensor
    ) -> Tensor:
        return result + given[0] @ down.T @ up.T

    for path, part in model.named_modules():
        name = path.removeprefix(f"{model.base_model_prefix}.")
        if isinstance(part, nn.Linear) and not name.startswith(frozen):
            outputs, inputs = part.weight.shape
            down = weights[f"{name}.down"] = nn.Parameter(torch.randn(_RANK, inputs) / inputs**0.5)
            up = weights[f"{name}.up"] = nn.Parameter(torch.zeros(outputs, _RANK))
            part.register_forward_hook(partial(adapted, down, up))

    def loss(pairs: list[Pair]) -> Tensor:
        questions, texts, truth = map(list, zip(*pairs, strict=True))
        tokens = tokenizer(
            questions, texts, padding=True, truncation=True, max_length=WINDOW, return_tensors="pt"
        )
        return loss_of(model(**tokens).logits[:, 0], torch.tensor(truth).float())

    # Of like length, so that little is padded.
    pairs = sorted(pairs, key=lambda pair: len(tokenizer(*pair[:2]).input_ids))
    batches = [pairs[start : start + 32] for start in range(0, len(pairs), 32)]
    return _descend(weights, random.sample(batches, len(batches)), loss, decay=0.01)


def _skip_unused_distances(encoder: Any) -> None:
    """DeBERTa projects all 512 distances in each layer, which is a third of the work here."""
    rows = encoder.get_rel_embedding()

    def narrow(_: object, given: tuple[Tensor, ...]) -> None:
        middle, reach = len(rows) // 2, given[0].shape[1]
        encoder.get_rel_embedding = lambda: rows[middle - reach : middle + reach]
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = reach

    encoder.register_forward_pre_hook(narrow)


def _pairs(examples: Examples, stranger_count: int) -> Iterator[Pair]:
    """With messages of other matters too, or it would learn that sharing no word means yes."""
    for number, matter in enumerate(examples.matters):
        # Answers in parts help the vectors, but made a cross-encoder worse on real chats.
        if matter.get("is_in_parts"):
            continue
        cosines = examples.messages[0] @ examples.centres[number]
        others = (cosines * examples.are_apart[number][examples.said_of]).topk(800).indices
        strangers = (random.choice(others[:end]) for end in (40, 200, 800)[:stranger_count])
        wrong = [*matter["near_misses"], *(examples.texts[place] for place in strangers)]
        for texts, states in ((matter["statements"], True), (wrong, False)):
            yield from ((random.choice(matter["questions"]), text, states) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the weights that tell statements.")
    parser.add_argument("name", choices=["vectors", *_CROSS_ENCODERS])
    name = parser.parse_args().name
    random.seed(0)
    torch.manual_seed(0)
    examples = Examples()
    weights = train_vectors(examples) if name == "vectors" else train_cross_encoder(examples, name)
    save_file({key: values.detach().half() for key, values in weights.items()}, weights_file(name))


if __name__ == "__main__":
    main()

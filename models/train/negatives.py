"""Hard negatives: the passages of a question's own collection that lie nearest to it, by vectors and by words."""

import torch
from common import DEVICE, Json, pad
from encoder import Encoder
from torch import Tensor

NEAREST = 30


@torch.no_grad()
def nearest_by_vectors(encoder: Encoder, collection: Json) -> list[list[int]]:
    questions = encoder.pooled([question["clean"]["ids"] for question in collection["questions"]])
    return best_places(questions @ encoder.embed_passages(collection["passages"]).T)


def nearest_by_words(collection: Json, vocabulary: int) -> list[list[int]]:
    """By the rarity of the tokens shared, damped for long passages."""

    def bags(texts: list[list[int]]) -> Tensor:
        return torch.zeros(len(texts), vocabulary, device=DEVICE).scatter_(1, pad(texts), 1.0)

    passages = bags([passage["ids"] for passage in collection["passages"]])
    rarity = (len(passages) / (1 + passages.sum(0))).log().clamp(min=0)
    questions = bags([question["clean"]["ids"] for question in collection["questions"]])
    return best_places((questions * rarity) @ passages.T / (40 + passages.sum(1)).sqrt())


def best_places(scores: Tensor) -> list[list[int]]:
    places: list[list[int]] = scores.topk(min(NEAREST, scores.shape[1])).indices.tolist()
    return places

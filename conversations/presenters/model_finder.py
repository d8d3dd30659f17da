"""Searches all the models on offer, for the dialog that the picker opens."""

from itertools import groupby
from typing import NamedTuple

from conversations.core.options import Options
from conversations.presenters.model_facts import summary_of
from conversations.presenters.model_picker import ModelOption, group_of, label_of, option_of, usual_groups
from conversations.queries.catalogue import Catalogue

PAGE_SIZE = 40


class FoundModel(NamedTuple):
    option: ModelOption
    summary: str
    is_favourite: bool


class FoundModels(NamedTuple):
    groups: list[tuple[str, list[FoundModel]]]
    total: int
    next_size: int | None
    """How many to ask for, to see more."""


def find_models(catalogue: Catalogue, query: str, size: int, options: Options | None) -> FoundModels:
    """Each word must be in a model's names or facts, so "qwen images" finds those that take them."""
    offered, words = catalogue.offered(), query.casefold().split()
    usual = usual_groups(catalogue, offered)

    def matches(name: str, facts: str = "") -> bool:
        text = f"{name} {label_of(catalogue, name)} {facts}".casefold()
        return all(word in text for word in words)

    def found(name: str) -> FoundModel:
        option = option_of(catalogue, name, label_of(catalogue, name), options)
        return FoundModel(option, summary_of(catalogue.description(name)), usual.get(name) == "Favourites")

    names = list(dict.fromkeys([*usual, *offered]))
    if words:
        names = [name for name in names if matches(name, summary_of(catalogue.description(name)))]
        # Enter takes the first, so "42" must find that name before a window of 42k.
        names.sort(key=lambda name: not matches(name))
    groups = groupby(names[:size], key=lambda name: usual.get(name) or group_of(name))
    shown = [(group, [found(name) for name in members]) for group, members in groups]
    return FoundModels(shown, len(names), size * 3 if len(names) > size else None)

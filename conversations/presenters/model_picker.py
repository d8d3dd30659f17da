"""The model picker."""

from collections import defaultdict
from dataclasses import dataclass

from conversations.context.budget import budget_for
from conversations.context.file_tokens import pages_taken, takes_pictures, tokens_per_page
from conversations.core.options import Options
from conversations.providers.kinds import STARTER_MODEL
from conversations.queries.catalogue import BUILTIN, Catalogue

_SWITCHES = ("temperature", "reasoning_effort", "tools")


@dataclass(frozen=True)
class ModelOption:
    name: str
    label: str
    budget: int | None
    lacks: str
    """The settings that it does not take, so that the page can hide them."""
    pdf_pages: int
    page_tokens: int


@dataclass(frozen=True)
class ModelPicker:
    selected: str
    groups: list[tuple[str, list[ModelOption]]]
    takes_any_id: bool
    is_starter: bool
    is_missing: bool
    """The selected model cannot be called here."""


def model_picker(catalogue: Catalogue, selected: str, options: Options | None = None) -> ModelPicker:
    def option(name: str, label: str) -> ModelOption:
        capabilities = catalogue.capabilities(name)
        lacks = " ".join(switch for switch in _SWITCHES if not getattr(capabilities, switch))
        lacks += "" if takes_pictures(capabilities) else " pictures"
        pages = pages_taken(capabilities), tokens_per_page(capabilities)
        return ModelOption(name, label, budget_for(capabilities, options or Options()), lacks, *pages)

    starter = f"{BUILTIN}/{STARTER_MODEL}"
    offered: dict[str, list[ModelOption]] = defaultdict(list)
    names = catalogue.offered()
    for name in names:
        group, _, label = name.partition("/")
        if group == BUILTIN:
            group, label = (
                "Built in",
                name.rpartition("/")[2] + (" (tiny starter)" if name == starter else ""),
            )
        offered[group].append(option(name, label))
    groups = list(offered.items())
    is_missing = False
    if selected and selected not in names:
        is_missing = not catalogue.has(selected)
        suffix = " (not available)" if is_missing else ""
        groups.insert(0, ("In use", [option(selected, selected + suffix)]))
    takes_any_id = any(not connection.allowed_models for connection in catalogue.connections.values())
    return ModelPicker(selected, groups, takes_any_id, selected == starter, is_missing)

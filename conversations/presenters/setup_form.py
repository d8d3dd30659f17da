"""The five fields that a branch, a replay or a variant can have of its own."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from conversations.core.requests import ReasoningEffort
from conversations.core.setup import Setup
from conversations.core.setup_change import stated
from conversations.models import User
from conversations.presenters.setup import ToolChoice, tool_choices
from conversations.presenters.setup_marks import LABELS
from conversations.queries.presets import usable_presets
from conversations.queries.tools import Toolbox


@dataclass(frozen=True)
class SetupForm:
    """The context of `chat/_setup_fields.html`, as `fields`."""

    setup: Setup
    seen: str
    base: Setup
    """The conversation's."""
    own: Collection[str]
    """These do not follow the conversation's."""
    tool_choices: Sequence[ToolChoice]
    sign_ins: dict[str, bool]
    presets: Sequence[tuple[str, str]]
    """Each one's name, and its values as JSON."""
    prefix: str = ""
    mixed: Collection[str] = ()
    """The form stands for several branches, which differ in these."""

    efforts = get_args(ReasoningEffort)
    labels = LABELS

    @property
    def base_json(self) -> str:
        return _json_of(self.base)

    def under(self, prefix: str) -> "SetupForm":
        """The same fields again, with no query."""
        return replace(self, prefix=prefix)


def setup_form(
    user: User, setup: Setup, seen: str, *, base: Setup | None = None, own: Collection[str] = ()
) -> SetupForm:
    toolbox, base = Toolbox(user.pk), base or setup
    choices = tool_choices([*setup.tools, *base.tools], toolbox)
    presets = [(preset.name, _json_of(preset.setup)) for preset in usable_presets(user)]
    return SetupForm(setup, seen, base, own, choices, toolbox.sign_ins(), presets)


def _json_of(setup: Setup) -> str:
    return json.dumps(stated(setup).values, ensure_ascii=False)

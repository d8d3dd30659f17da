"""mistralrs always opens a new reply, so the starter model's chat template is made to take a prefill."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from conversations.providers.kinds import is_starter

_BEFORE = (
    "{%- set is_prefilled = messages[-1]['role'] == 'assistant' %}"
    "{%- set prefill = messages[-1]['content'] if is_prefilled else '' %}"
    "{%- set messages = messages[:-1] if is_prefilled else messages %}"
)
_AFTER = "{{ prefill }}"


@contextmanager
def template_for(source: str, folder: Path) -> Iterator[str | None]:
    """The path of the template to load. None leaves the model its own."""
    config = folder / "tokenizer_config.json"
    own = is_starter(source) and config.is_file() and json.loads(config.read_bytes()).get("chat_template")
    if not isinstance(own, str):
        yield None
        return
    with TemporaryDirectory() as scratch:
        template = Path(scratch, "template.jinja")
        template.write_text(_BEFORE + own + _AFTER, encoding="utf-8")
        yield str(template)

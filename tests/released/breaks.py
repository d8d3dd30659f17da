"""The only way past a test of old programs: a break that CHANGELOG.md names. Stored data has no such way."""

import re

from tests.support.environment import PROJECT_DIR

# A public name, as an upgrade step in the changelog has it in backticks, with the findings that its break
# causes. Copy those from the failing test, with * for any text. For example:
#     "POST /turns/{id}/keep": ["POST /turns/{turn_id}/keep *"],
BREAKS = {
    "maxItems": [
        f"*.{name} has a stricter maxItems"
        for name in ("parts", "models", "tools", "without_files", "parents", "sources", "turns", "results")
    ],
    "usage": ["POST /turns/{turn_id}/stop answer.*usage.estimated was False, and is True"],
}


def unexcused(findings, breaks=BREAKS, changelog=None):
    names = named_in_upgrade_steps(changelog or (PROJECT_DIR / "CHANGELOG.md").read_text())
    unnamed = [f"No upgrade step in CHANGELOG.md names `{name}`" for name in breaks if name not in names]
    excuses = [
        re.escape(each).replace(r"\*", ".*") for name in breaks if name in names for each in breaks[name]
    ]
    left = (each for each in findings if not any(re.fullmatch(excuse, each, re.DOTALL) for excuse in excuses))
    return [*unnamed, *dict.fromkeys(left)]


def named_in_upgrade_steps(changelog):
    sections = re.findall(r"^#+ Upgrade steps\n(.*?)(?=^#+ |\Z)", changelog, re.DOTALL | re.MULTILINE)
    return set(re.findall(r"`([^`\n]+)`", "".join(sections)))

"""Spells out what anydoc would drop from a Word file's runs of text."""

from typing import Any

from conversations.formats.office.marks import comment, label, marked, tick_box
from conversations.formats.office.package import attribute, words_in

# A symbol is only a place in some font. A gap that shows is safer than 5 µg read as 5 g.
_CHARACTERS = {"noBreakHyphen": "-", "sym": "\ufffd"}
_OFF = ("0", "false", "off")


class RunMarker:
    def __init__(self, styles: Any, comments: Any) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        self._comments = {
            attribute(each, "id"): comment(attribute(each, "author"), words_in(each))
            for each in comments.iter("{*}comment")
        }

    @property
    def unplaced(self) -> list[str]:
        """The comments that no text refers to."""
        return list(self._comments.values())

    def mark(self, root: Any) -> None:
        for deleted in list(root.iter("{*}moveFrom")):
            deleted.clear()
        prefix = root.tag[: root.tag.index("}") + 1]
        for run in list(root.iter(prefix + "r")):
            self._mark_run(run, prefix)

    def _mark_run(self, run: Any, prefix: str) -> None:
        alignment = attribute(self._property(run, "vertAlign"), "val") or ""
        is_hidden = _is_on(self._property(run, "vanish"))
        for child in list(run):
            name = str(child.tag).removeprefix(prefix)
            if name in _CHARACTERS:
                child.tag, child.text = prefix + "t", _CHARACTERS[name]
            if child.tag == prefix + "t":
                child.text = marked(marked(child.text or "", alignment), "hidden" if is_hidden else "")
            elif name == "commentReference":
                _put_before(run, prefix, self._comments.pop(attribute(child, "id"), ""))
            elif name == "fldChar":
                _put_before(run, prefix, _form_value(child))

    def _property(self, run: Any, name: str) -> Any:
        path = f"{{*}}rPr/{{*}}{name}"
        if (own := run.find(path)) is not None:
            return own
        for reference in (run.find("{*}rPr/{*}rStyle"), run.getparent().find("{*}pPr/{*}pStyle")):
            style = None if reference is None else self._styles.get(attribute(reference, "val"))
            if style is not None and (found := style.find(path)) is not None:
                return found
        return None


def _is_on(switch: Any) -> bool:
    return switch is not None and attribute(switch, "val") not in _OFF


def _form_value(field: Any) -> str:
    """These two kinds of field keep their value in their settings, and have no text."""
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        return tick_box(_is_on(_set_or_default(box, "checked")))
    if (menu := field.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(attribute(_set_or_default(menu, "result"), "val") or 0)
        entries = [attribute(entry, "val") for entry in menu.iter("{*}listEntry")]
        return label(f"Chosen: {entries[chosen]}") if chosen in range(len(entries)) else ""
    return ""


def _set_or_default(settings: Any, name: str) -> Any:
    found = settings.find(f"{{*}}{name}")
    return settings.find("{*}default") if found is None else found


def _put_before(run: Any, prefix: str, text: str) -> None:
    if text:
        added = run.makeelement(prefix + "r")
        added.append(run.makeelement(prefix + "t"))
        added[0].text = text
        run.addprevious(added)

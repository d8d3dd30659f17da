"""Renders a reply while it streams, as patches whose total size and cost are linear in its length."""

import re

from conversations.rendering.abridging import Abridgement, ShapeChanged, abridge
from conversations.rendering.blocks import Block
from conversations.rendering.layout import as_shown, lay_out
from conversations.rendering.patches import Patch, patches_between
from conversations.rendering.shielding import normalise

__all__ = ["GrowingMarkdown", "Patch"]

# The last block can still merge with the one before it: after a list, "2" is a paragraph but "2." an item.
OPEN_BLOCKS = 2
ABRIDGE_EVERY = 200
MAX_EXACT_WINDOW = 2_000
MAX_PROMPT_WINDOW = 4_000

# Under a line of text, the "-" that starts a list item would make that text a heading for one frame.
_POSSIBLE_UNDERLINE = re.compile(r"(?<=[^\n]\n)[ \t>]*[-=]{1,80}[ \t]*\Z")


class GrowingMarkdown:
    """Feed it each piece of a reply, and apply the patches in order.

    The patched document equals `render_markdown` of the text so far, however that was divided, except:

    - A last line of only "-" or "=" is held back until it is clear what it starts.
    - A link by reference works only while its definition and its use are both among the last two blocks.
    - In a long block, markup that closes several lines after it opened is missed, and highlighting forgets
      state that is more than 2,000 characters old. Both are put right two blocks later.
    - Something that cannot be divided, such as one line of code over 4,000 characters long, is shown in
      steps of an eighth of its length.
    - The limits on work for one document apply to the last two blocks, not to the whole.
    """

    def __init__(self) -> None:
        self._started = False
        self._after_carriage_return = False
        self._settled_blocks = 0
        # The text of the blocks that can still change, and how they look in the browser.
        self._open_text = ""
        self._shown: tuple[Block, ...] = ()
        # What is laid out for each frame: the open text, less the middle of anything long.
        self._window = ""
        self._abridgement: Abridgement | None = None
        self._abridge_at = ABRIDGE_EVERY
        self._lay_out_at = 0

    def feed(self, text: str) -> list[Patch]:
        self._append(text)
        if len(self._window) < self._lay_out_at:
            return []

        window, whole = self._lay_out_window()
        before, self._shown = self._shown, as_shown(whole.children)
        patches = list(patches_between(before, self._shown, first_index=self._settled_blocks))
        if len(whole.children) > OPEN_BLOCKS:
            window = whole = self._settle(whole)
        if len(self._window) >= self._abridge_at:
            self._abridge(window, whole)
        # Growing by a fixed share between layouts keeps the total linear even if nothing can be cut.
        size = len(self._window)
        self._lay_out_at = size + size // 8 if size > MAX_PROMPT_WINDOW else 0

        if not self._started:
            self._started = True
            return patches or [Patch((), 0, "")]
        return patches

    def _append(self, text: str) -> None:
        piece = normalise(text.removeprefix("\n") if self._after_carriage_return else text)
        if text:
            self._after_carriage_return = text.endswith("\r")
        self._open_text += piece
        self._window += piece

    def _lay_out_window(self) -> tuple[Block, Block]:
        """The window's blocks as they are, and with what was cut from them put back."""
        window = _lay_out_unfinished(self._window)
        if self._abridgement is None:
            return window, window
        # A block that is about to settle is laid out whole, which mends whatever abridging got wrong.
        if len(window.children) <= OPEN_BLOCKS:
            try:
                return window, self._abridgement.restore(window)
            except ShapeChanged:
                pass
        self._reopen(self._open_text)
        return self._lay_out_window()

    def _settle(self, document: Block) -> Block:
        """Forgets all but the last blocks, and returns those."""
        self._settled_blocks += len(document.children) - OPEN_BLOCKS
        self._shown = self._shown[-OPEN_BLOCKS:]
        self._reopen(self._open_text[self._shown[0].start :])
        return _lay_out_unfinished(self._window)

    def _reopen(self, text: str) -> None:
        self._open_text = self._window = text
        self._abridgement = None
        self._abridge_at = ABRIDGE_EVERY

    def _abridge(self, window: Block, whole: Block) -> None:
        exact = len(self._window) <= MAX_EXACT_WINDOW
        if shorter := abridge(self._window, window, _lay_out_unfinished, exact=exact):
            self._window, short = shorter
            self._abridgement = Abridgement(short, whole)
        self._abridge_at = len(self._window) + ABRIDGE_EVERY


def _lay_out_unfinished(markdown: str) -> Block:
    return lay_out(_POSSIBLE_UNDERLINE.sub("", markdown))

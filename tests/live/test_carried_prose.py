import pytest

from conversations.core.reply import Whole
from conversations.live.prose import CarriedProse
from tests.core.test_reply import TABLE, said
from tests.rendering.dom import Element, rendered


async def streamed(before, after, step):
    """The page, and how much HTML it was sent."""
    page, prose, size = Element("root"), CarriedProse(before, said(before)), 0
    for start in range(0, len(after), step):
        patches = await prose.feed(after[start : start + step])
        page.apply(patches)
        size += sum(len(patch.html) for patch in patches)
    return page, size


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Here:\n\n```py\nx = a*", "```py\nx = a*b\n```\n\nDone."),
        (f"{TABLE}| 1 | 2", f"{TABLE}| 1 | 25 |\n\nDone."),
        ("- one\n- tw", "o\n- three"),
    ],
)
async def test_a_continuation_streams_to_the_page_that_it_ends_as(before, after):
    page, _ = await streamed(before, after, step=1)
    assert page == rendered(Whole([said(before), said(after)]).text)


async def test_the_earlier_piece_is_not_sent_again_with_each_frame():
    before = "A paragraph.\n\n" * 200 + "```\nx = "
    _, once = await streamed(before, "1", step=1)
    _, size = await streamed(before, "```\n1\n```\n\n" + "More words.\n\n" * 200, step=13)
    assert size < 5 * once

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from conversations import metrics
from conversations.db.connections import OUTAGE

logger = logging.getLogger(__name__)


async def repeat(work: Callable[[], Awaitable[None]], pause: float) -> None:
    """For ever, whatever it raises. An outage is logged once, when it begins."""
    is_in_outage = False
    while True:
        try:
            await work()
            is_in_outage = False
        except OUTAGE as error:
            if not is_in_outage:
                logger.warning("The database cannot be used", extra={"error": error})
            is_in_outage = True
        except Exception:
            logger.exception("Background work failed, and will be tried again")
        due = time.monotonic() + pause
        await asyncio.sleep(pause)
        metrics.LOOP_LAG_SECONDS.observe(time.monotonic() - due)

"""All that the person can do. Importing a module adds its operations."""

from tests.walk.operations import (  # noqa: F401
    branches,
    experiments,
    finding,
    long_texts,
    marks,
    moving,
    replays,
    setups,
    writing,
)
from tests.walk.operations.registry import OPERATIONS

__all__ = ["OPERATIONS"]

"""Work that a lower layer offers and a higher one carries out. It imports nothing of either.

The package's `__init__.py`, which stands above every layer and always runs first, fills these in.
"""

from collections.abc import Callable
from typing import Any

batch_actions: Callable[[Any, Any], Callable[[int], Any]]
"""From an agent, or its name, and an `Arena`, to a function that gives its actions at a step."""

"""Statistics and geometric morphometrics: `read` a file, then `run` an analysis on it."""

from gmdesk.api import read, run, transform, write
from gmdesk.core.about import VERSION as __version__
from gmdesk.core.errors import InputError

__all__ = ["InputError", "__version__", "read", "run", "transform", "write"]

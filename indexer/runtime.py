"""Settings for a process that is all ours."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports and page lists are millions of lasting objects, which the default walks again and again."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Or it would walk them once more on the way out.

"""Adds the emitter to each Python that `spanwake record` starts, and runs the sitecustomize that this one hides.

The recorder puts this folder, which also has the package, first on PYTHONPATH. Every version of Python must be able to
run this file.
"""

import os
import sys


def _run_hidden():
    # type: () -> None
    """Imports the next sitecustomize on the path, which then replaces this one in sys.modules."""
    here = os.path.dirname(os.path.abspath(__file__))
    places = [(index, entry) for index, entry in enumerate(sys.path) if os.path.abspath(entry) == here]
    for index, _ in reversed(places):
        del sys.path[index]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        # Python 2 empties a module that is no longer listed.
        sys.modules["_spanwake_sitecustomize"] = this
        sys.modules.setdefault("sitecustomize", this)
        for index, entry in places:
            sys.path.insert(index, entry)


try:
    if sys.version_info >= (3, 9):  # noqa: UP036
        import spanwake

        spanwake.instrument()
except Exception as error:
    sys.stderr.write("spanwake: the emitter cannot be loaded: " + repr(error) + "\n")
_run_hidden()

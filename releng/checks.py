"""What the checks against real servers share."""

import sys


def expect(what: str, expected: object, actual: object) -> None:
    if expected != actual:
        sys.exit(f"{what}: expected {expected!r}, but got {actual!r}")
    print(f"{what}: {actual}")

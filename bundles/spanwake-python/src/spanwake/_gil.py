"""Finds the futexes of CPython's GIL.

The GIL is a `struct _gil_runtime_state` (Include/internal/pycore_gil.h) somewhere in the exported `_PyRuntime`, which
has other locks too. It begins with the switch interval, the last holder, whether it is held and a count of switches.
The first three are known while this thread runs, so the structure can be found with no table of versions.
"""

from __future__ import annotations

import struct
import sys

_COND_OFFSET = 32
# Then follow cond, mutex, switch_cond and switch_mutex. This reaches the last one's futex on x86-64 and on AArch64.
_LENGTH = 152
_RTLD_DL_SYMENT = 1
_SIZE_IN_SYMBOL = 16


def find() -> tuple[int, int] | None:
    """Their address and length, or None if there is no GIL or this is not 64-bit CPython on glibc."""
    if sys.implementation.name != "cpython" or sys.maxsize < 1 << 32:
        return None
    try:
        import ctypes

        # Unlike ctypes.pythonapi, this is not shared with the application. Its calls do not release the GIL either.
        python = ctypes.PyDLL(None)
        runtime = ctypes.addressof(ctypes.c_char.in_dll(python, "_PyRuntime"))
        symbol = ctypes.c_void_p()
        python.dladdr1(ctypes.c_void_p(runtime), (ctypes.c_void_p * 4)(), ctypes.byref(symbol), _RTLD_DL_SYMENT)
        python.PyThreadState_Get.restype = ctypes.c_void_p
    except (ImportError, OSError, AttributeError, ValueError):
        return None
    if not symbol.value:
        return None
    held = struct.pack("LPi", round(sys.getswitchinterval() * 1e6), python.PyThreadState_Get(), 1)
    state = ctypes.string_at(runtime, ctypes.c_uint64.from_address(symbol.value + _SIZE_IN_SYMBOL).value)
    return (runtime + state.index(held) + _COND_OFFSET, _LENGTH) if state.count(held) == 1 else None

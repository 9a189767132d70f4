#!/usr/bin/env python3
"""The back end outside the guest, for scenarios-network. QEMU starts one with each connection as input and output."""

import os
import sys
import time

REQUEST_BYTES = 16
REPLY_BYTES = 96
BEAT_SECONDS = 0.04

while sys.stdin.buffer.read(REQUEST_BYTES):
    time.sleep(2 * BEAT_SECONDS - time.time() % BEAT_SECONDS)
    # Its clock is not the guest's, so it gives no times.
    os.write(1, b"10.0.2.100:7001,,,,".ljust(REPLY_BYTES, b"\0"))

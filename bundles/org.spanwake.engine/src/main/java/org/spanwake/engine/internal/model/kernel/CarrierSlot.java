package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.store.Timeline;

/**
 * The right to run one user-level thread at a time: a carrier thread in Java, and a P in Go.
 *
 * @param name what its runtime calls it
 * @param mounts the first value is the mounted thread, or -1. The second is its carrier
 */
public record CarrierSlot(String name, Timeline mounts) {}

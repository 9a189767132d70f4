package org.spanwake.engine.internal.ftrace;

import java.io.IOException;

/** Turns one kind of the kernel's events into LTTng's. */
@FunctionalInterface
interface Translation {
    /** For the events that are left out. */
    Translation NONE = (event, cpu) -> {};

    void write(PageReader event, CpuConverter cpu) throws IOException;
}

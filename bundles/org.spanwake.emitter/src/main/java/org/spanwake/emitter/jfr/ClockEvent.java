package org.spanwake.emitter.jfr;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Paths;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Ties JFR's ticks to the kernel's clock. */
@Name(ClockEvent.NAME)
@Category("Spanwake")
@Description("The event's start lies between two readings of the kernel's CLOCK_MONOTONIC, in nanoseconds")
@Enabled(false)
@StackTrace(false)
final class ClockEvent extends Event {
    static final String NAME = "spanwake.Clock";

    long before;
    long after;

    /** Writes two, since the first runs with cold caches, and so has its readings far apart. */
    static void emit(long clockShift) {
        for (int i = 0; i < 2; i++) {
            ClockEvent event = new ClockEvent();
            event.before = System.nanoTime() - clockShift;
            event.begin();
            event.after = System.nanoTime() - clockShift;
            event.commit();
        }
    }

    /** How far this process's clock is ahead of the kernel's, in a time namespace. */
    static long clockShift() throws IOException {
        try {
            // The first line is the monotonic clock's: its name, seconds and nanoseconds.
            String[] words = Files.readAllLines(Paths.get("/proc/self/timens_offsets"))
                    .get(0)
                    .split(" +");
            return Long.parseLong(words[1]) * 1_000_000_000 + Long.parseLong(words[2]);
        } catch (NoSuchFileException noTimeNamespaces) {
            return 0;
        }
    }
}

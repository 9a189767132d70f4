package org.spanwake.engine.internal.source.jfr;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;

/** What one JFR file holds, in the order of the file. Times are its ticks. */
final class JfrEvents {
    /** A pause, or an operation of the JVM at a safepoint. */
    record Pause(long start, long end, String name, boolean isCollection) {}

    /** The monitor of the wait in a row, and the thread that held it last, or 0. */
    record Monitor(int row, long address, long lastHolder) {}

    final List<JfrChunks.Start> chunks;

    /** The recorder's readings of CLOCK_MONOTONIC. */
    final List<TickClock.Anchor> anchors = new ArrayList<>();

    /** The Java names of real threads, by their ids in the JVM's pid namespace. */
    final Map<Integer, String> names = new HashMap<>();

    final List<Pause> pauses = new ArrayList<>();
    final List<Monitor> monitors = new ArrayList<>();
    final Interner<Awaited> awaited = new Interner<>();

    // A row for each sample and wait. A thread is a real thread's id, or a virtual thread's id negated. A label is an
    // index of awaited, or one of StackLog's kinds of sample.
    final LongColumn threads = new LongColumn();
    final LongColumn starts = new LongColumn();
    final LongColumn ends = new LongColumn();
    final IntColumn stacks = new IntColumn();
    final IntColumn labels = new IntColumn();

    /** How often JFR dropped events. */
    int losses;

    JfrEvents(List<JfrChunks.Start> chunks) {
        this.chunks = chunks;
    }

    void add(long thread, long start, long end, int stack, int label) {
        threads.add(thread);
        starts.add(start);
        ends.add(end);
        stacks.add(stack);
        labels.add(label);
    }

    int size() {
        return threads.size();
    }
}

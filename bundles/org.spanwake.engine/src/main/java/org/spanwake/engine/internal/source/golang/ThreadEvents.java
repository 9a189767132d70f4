package org.spanwake.engine.internal.source.golang;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Steps through the events that one thread wrote in one generation. */
final class ThreadEvents {
    /** The thread's id in its own pid namespace. */
    final long thread;

    // The current event.
    EventType type = EventType.NONE;
    long time;
    final long[] arguments = new long[EventType.MOST_ARGUMENTS];

    private final Deque<Batch> batches = new ArrayDeque<>();
    private @Nullable Batch batch;
    private long ticks;

    ThreadEvents(long thread) {
        this.thread = thread;
    }

    void add(Batch next) {
        batches.add(next);
    }

    /** Moves to the next event, and returns whether there is one. */
    boolean advance() throws DamageException {
        while (batch == null || !batch.hasMore()) {
            batch = batches.poll();
            if (batch == null) {
                return false;
            }
            ticks = batch.ticks;
        }
        int number = batch.nextByte();
        int count = EventType.arguments(number);
        if (count < 0) {
            throw new DamageException("an event has the unknown type " + number);
        }
        type = EventType.of(number);
        ticks += batch.number();
        time = Generation.nanos(ticks);
        for (int i = 0; i < count; i++) {
            arguments[i] = batch.number();
        }
        return true;
    }
}

package org.spanwake.engine.internal.source.golang;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** About a second of an execution trace: each thread's events, and the strings and stacks that they refer to. */
final class Generation {
    /** On Linux, a tick is so much of {@code CLOCK_MONOTONIC}. */
    private static final long NANOS_PER_TICK = 64;

    final long number;

    private final Map<Long, ThreadEvents> threads = new LinkedHashMap<>();
    private final LongObjectHashMap<String> strings = new LongObjectHashMap<>();

    /** For each frame, the innermost first: the ids of its function and its file, and its line. */
    private final LongObjectHashMap<long[]> rawStacks = new LongObjectHashMap<>();

    private final LongObjectHashMap<GoStack> stacks = new LongObjectHashMap<>();
    private long frequency;

    /** The runtime writes the stacks after all events. So with one of them, no event is missing at the end. */
    private boolean hasAllEvents;

    private @Nullable DamageException damage;

    Generation(long number) {
        this.number = number;
    }

    void add(Batch batch) {
        try {
            switch (batch.content()) {
                case STRINGS -> readStrings(batch);
                case STACKS -> readStacks(batch);
                case SYNC, FREQUENCY -> readFrequency(batch);
                case CPU_SAMPLES -> {}
                default -> {
                    // The batches of no thread only list the goroutines that did nothing.
                    if (batch.thread != Batch.NO_THREAD) {
                        threads.computeIfAbsent(batch.thread, ThreadEvents::new).add(batch);
                    }
                }
            }
        } catch (DamageException e) {
            damage = e;
        }
    }

    /** Takes note that bytes are missing here. A missing entry of a table is noticed when it is needed. */
    void skipped() {
        if (!hasAllEvents) {
            damage = new DamageException("a batch is cut off or corrupt");
        }
    }

    private void readStrings(Batch batch) throws DamageException {
        for (batch.nextByte(); batch.hasMore(); ) {
            batch.expect(EventType.STRING);
            strings.put(batch.number(), batch.text());
        }
    }

    private void readStacks(Batch batch) throws DamageException {
        hasAllEvents = true;
        for (batch.nextByte(); batch.hasMore(); ) {
            batch.expect(EventType.STACK);
            long id = batch.number();
            long[] frames = new long[3 * batch.count()];
            for (int i = 0; i < frames.length; i++) {
                if (i % 3 == 0) {
                    batch.number(); // The frame's address.
                }
                frames[i] = batch.number();
            }
            rawStacks.put(id, frames);
        }
    }

    private void readFrequency(Batch batch) throws DamageException {
        if (batch.content() == EventType.SYNC) {
            batch.nextByte();
        }
        batch.expect(EventType.FREQUENCY);
        frequency = batch.number();
    }

    /** The events of each thread, if they are all there. */
    Collection<ThreadEvents> threads() throws DamageException {
        if (damage != null) {
            throw damage;
        } else if (!hasAllEvents) {
            throw new DamageException("its end is missing, as when a process exits without shutting its tracer"
                    + " provider down, or its ring is full");
        } else if (frequency != 1_000_000_000 / NANOS_PER_TICK) {
            throw new DamageException("its clock is not that of Linux");
        }
        return threads.values();
    }

    /** The process's {@code CLOCK_MONOTONIC} at a count of ticks. */
    static long nanos(long ticks) throws DamageException {
        if (ticks < 0 || ticks > Long.MAX_VALUE / 4 / NANOS_PER_TICK) {
            throw new DamageException("a time is out of range");
        }
        return ticks * NANOS_PER_TICK;
    }

    String string(long id) throws DamageException {
        String text = id == 0 ? "" : strings.get(id);
        if (text == null) {
            throw new DamageException("a string is missing");
        }
        return text;
    }

    GoStack stack(long id) throws DamageException {
        GoStack stack = id == 0 ? GoStack.EMPTY : stacks.get(id);
        if (stack == null) {
            long[] raw = rawStacks.get(id);
            if (raw == null) {
                throw new DamageException("a stack is missing");
            }
            List<GoStack.Frame> frames = new ArrayList<>();
            for (int i = 0; i < raw.length; i += 3) {
                frames.add(new GoStack.Frame(string(raw[i]), string(raw[i + 1]), (int) raw[i + 2]));
            }
            stack = new GoStack(frames);
            stacks.put(id, stack);
        }
        return stack;
    }
}

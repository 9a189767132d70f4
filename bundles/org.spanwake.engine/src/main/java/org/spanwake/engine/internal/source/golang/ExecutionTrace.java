package org.spanwake.engine.internal.source.golang;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Reads an execution trace of Go 1.22 or later, and keeps only one generation in memory. */
final class ExecutionTrace {
    private final Goroutines goroutines;
    private Consumer<String> onDamage = damage -> {};

    /** The number of the last generation that was read, or 0. */
    private long last;

    ExecutionTrace(GoroutineListener listener) {
        this.goroutines = new Goroutines(listener);
    }

    /**
     * Reads the next file of the run, but for the generations that an earlier one had. Fails only if the input cannot
     * be read, or is of no known version.
     *
     * @param onDamage is told what is wrong with each generation that is left out, wholly or in part
     */
    void read(InputStream bytes, Consumer<String> onDamage) throws IOException {
        this.onDamage = onDamage;
        BatchInput input = new BatchInput(bytes);
        long alreadyRead = last;
        Batch batch = input.next();
        if (batch == null) {
            onDamage.accept("it ends before its first generation");
        }
        while (batch != null) {
            Generation generation = new Generation(batch.generation);
            if (input.skipped()) {
                // Whole generations may have been passed over, and the first batches of this one.
                generation.skipped();
            }
            while (batch != null && batch.generation == generation.number) {
                generation.add(batch);
                batch = input.next();
                if (input.skipped()) {
                    generation.skipped();
                }
            }
            if (generation.number <= alreadyRead) {
                continue;
            } else if (last == alreadyRead && generation.number != last + 1) {
                end();
            }
            last = generation.number;
            if (replay(generation) && batch == null && input.skipped()) {
                onDamage.accept("it is cut off after generation " + generation.number);
            }
        }
    }

    /** Says that nothing is known after the generations so far. */
    void end() {
        goroutines.interrupt(Long.MAX_VALUE);
    }

    /** Merges the threads' events by time, as far as their goroutines allow. Returns whether all were sound. */
    private boolean replay(Generation generation) {
        PriorityQueue<ThreadEvents> threads = new PriorityQueue<>(Comparator.comparingLong(events -> events.time));
        List<ThreadEvents> waiting = new ArrayList<>();
        try {
            for (ThreadEvents events : generation.threads()) {
                if (events.advance()) {
                    threads.add(events);
                }
            }
            for (ThreadEvents next = threads.poll(); next != null; next = threads.poll()) {
                if (!goroutines.apply(next, generation)) {
                    waiting.add(next);
                    continue;
                } else if (next.advance()) {
                    threads.add(next);
                }
                threads.addAll(waiting);
                waiting.clear();
            }
            if (!waiting.isEmpty()) {
                throw new DamageException("its events contradict one another");
            }
            return true;
        } catch (DamageException e) {
            onDamage.accept("generation " + generation.number + ": " + e.getMessage());
            goroutines.interrupt(waiting.isEmpty() ? Long.MAX_VALUE : waiting.get(0).time);
            return false;
        }
    }
}

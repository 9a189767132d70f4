package org.spanwake.engine.internal.store;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs work on all of the machine's cores. The first failure of a task stops the others, and is rethrown unwrapped. */
public final class Parallel {
    /** Works on the items from {@code from}, inclusive, to {@code to}, exclusive. */
    @FunctionalInterface
    public interface Task<S> {
        void run(S state, int from, int to);
    }

    private static final int FILTER_BATCH = 4096;

    private Parallel() {}

    public static void run(List<Runnable> tasks) {
        share(tasks.size(), 1, () -> tasks, (all, from, to) -> all.get(from).run());
    }

    /** The items that pass a test, in their order. */
    public static int[] filter(int[] items, IntPredicate test) {
        boolean[] passed = new boolean[items.length];
        forEach(items.length, FILTER_BATCH, place -> passed[place] = test.test(items[place]));
        return IntStream.range(0, items.length)
                .filter(place -> passed[place])
                .map(place -> items[place])
                .toArray();
    }

    /** Runs an action for each item from 0 to below {@code items}. A thread takes a batch of them at a time. */
    public static void forEach(int items, int batch, IntConsumer action) {
        share(items, batch, () -> action, (same, from, to) -> {
            for (int item = from; item < to; item++) {
                same.accept(item);
            }
        });
    }

    /**
     * Runs a task over all items in batches, and returns each thread's state. A thread makes its own state once, and
     * then takes the next batch until none is left.
     */
    public static <S> List<S> share(int items, int batch, Supplier<S> state, Task<S> task) {
        int batches = (items + batch - 1) / batch;
        AtomicInteger next = new AtomicInteger();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        int threads = Math.min(batches, Runtime.getRuntime().availableProcessors());
        List<S> states = IntStream.range(0, threads)
                .parallel()
                .mapToObj(thread -> {
                    S own = state.get();
                    try {
                        for (int number = next.getAndIncrement(); number < batches; number = next.getAndIncrement()) {
                            task.run(own, number * batch, Math.min(items, (number + 1) * batch));
                        }
                    } catch (RuntimeException | Error e) {
                        failure.compareAndSet(null, e);
                        next.set(batches);
                    }
                    return own;
                })
                .toList();
        if (failure.get() instanceof RuntimeException unchecked) {
            throw unchecked;
        } else if (failure.get() instanceof Error error) {
            throw error;
        }
        return states;
    }
}

package org.spanwake.engine.internal.store;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Spreads work over the machine's cores. The first failure of a task stops the others, and is thrown as it is. */
public final class Parallel {
    /** Works on the items from one number to before another. */
    @FunctionalInterface
    public interface Task<S> {
        void run(S state, int from, int to);
    }

    private Parallel() {}

    public static void run(List<Runnable> tasks) {
        share(tasks.size(), 1, () -> tasks, (all, from, to) -> all.get(from).run());
    }

    /**
     * Each thread makes a state of its own, and takes the next batch of items until none is left. Returns the states.
     */
    public static <S> List<S> share(int items, int batch, Supplier<S> state, Task<S> task) {
        int tasks = (items + batch - 1) / batch;
        AtomicInteger next = new AtomicInteger();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        List<S> states = IntStream.range(0, Math.min(tasks, Runtime.getRuntime().availableProcessors()))
                .parallel()
                .mapToObj(thread -> {
                    S own = state.get();
                    try {
                        for (int number = next.getAndIncrement(); number < tasks; number = next.getAndIncrement()) {
                            task.run(own, number * batch, Math.min(items, (number + 1) * batch));
                        }
                    } catch (RuntimeException | Error e) {
                        failure.compareAndSet(null, e);
                        next.set(tasks);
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

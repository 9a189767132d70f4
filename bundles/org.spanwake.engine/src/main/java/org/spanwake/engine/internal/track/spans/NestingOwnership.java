package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Parallel;

/**
 * Decides which spans can be said to have had their thread. Without attach events that holds only where they nest: a
 * thread with overlapping spans serves them by turns, and nothing says when it serves which.
 */
final class NestingOwnership {
    private final Spans spans;
    private final BitSet measured;
    private final Counters counters;
    private final Runnable heartbeat;

    NestingOwnership(Spans spans, BitSet measured, Counters counters, Runnable heartbeat) {
        this.heartbeat = heartbeat;
        this.spans = spans;
        this.measured = measured;
        this.counters = counters;
    }

    /** Works on the spans from {@code first} on, which are those of one host. */
    void own(int first, Ownership ownership) {
        @Nullable OpenSpanStack[] stacks = new OpenSpanStack[ownership.threadCount()];
        BitSet tangled = stackInOrder(first, ownership, stacks);
        for (int thread = 0; thread < stacks.length; thread++) {
            OpenSpanStack stack = stacks[thread];
            if (stack != null && !tangled.get(thread)) {
                ownership.set(thread, stack.finish());
            }
        }
        if (!tangled.isEmpty()) {
            untangle(first, ownership, tangled);
        }
    }

    private void untangle(int first, Ownership ownership, BitSet tangled) {
        IntObjectHashMap<IntColumn> byThread = new IntObjectHashMap<>();
        tangled.stream().forEach(thread -> byThread.put(thread, new IntColumn()));
        for (int span = first; span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && tangled.get(thread) && !ownership.follows(spans, span)) {
                byThread.get(thread).add(span);
            }
        }
        Parallel.run(tangled.stream()
                .<Runnable>mapToObj(thread -> () -> {
                    heartbeat.run();
                    ownership.set(
                            thread,
                            new SpanOverlapResolver(spans, byThread.get(thread).toArray(), measured, counters)
                                    .resolve());
                })
                .toList());
    }

    /** The usual case, in one pass. Returns the threads whose spans are not all whole and nested in their order. */
    private BitSet stackInOrder(int first, Ownership ownership, @Nullable OpenSpanStack[] stacks) {
        BitSet tangled = new BitSet();
        for (int span = first; span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && !tangled.get(thread) && !ownership.follows(spans, span)) {
                OpenSpanStack stack = stacks[thread];
                if (stack == null) {
                    stack = new OpenSpanStack();
                    stacks[thread] = stack;
                }
                if (!spans.isWhole(span) || !stack.push(span, spans.start(span), spans.end(span))) {
                    tangled.set(thread);
                }
            }
        }
        return tangled;
    }
}

package org.spanwake.engine.internal.track.spans;

import static java.util.Objects.requireNonNullElseGet;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Parallel;

/**
 * Works out which span each thread worked for, where there are no attach events. That can be told only if its spans
 * nest: a thread with overlapping spans serves them in turns, and nothing says when it serves which.
 *
 * @param firstSpan the spans from this one on are those of the host
 * @param withStatedDuration the spans without a start whose end event gave their duration
 */
record NestingOwnership(
        Spans spans,
        int firstSpan,
        int threadCount,
        Ownership ownership,
        BitSet withStatedDuration,
        Counters counters) {
    void assign(Runnable heartbeat) {
        BitSet overlapping = assignNested();
        if (overlapping.isEmpty()) {
            return;
        }
        IntObjectHashMap<IntColumn> byThread = new IntObjectHashMap<>();
        overlapping.stream().forEach(thread -> byThread.put(thread, new IntColumn()));
        for (int span = firstSpan; span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && overlapping.get(thread) && !ownership.follows(spans, span)) {
                byThread.get(thread).add(span);
            }
        }
        Parallel.run(overlapping.stream()
                .<Runnable>mapToObj(thread -> () -> {
                    heartbeat.run();
                    int[] members = byThread.get(thread).toArray();
                    ownership.set(
                            thread, new SpanOverlapResolver(spans, members, withStatedDuration, counters).resolve());
                })
                .toList());
    }

    /** Handles the usual threads, whose spans are all whole and nested, in one pass. Returns the other threads. */
    private BitSet assignNested() {
        @Nullable OpenSpanStack[] stacks = new OpenSpanStack[threadCount];
        BitSet overlapping = new BitSet();
        for (int span = firstSpan; span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && !overlapping.get(thread) && !ownership.follows(spans, span)) {
                OpenSpanStack stack = requireNonNullElseGet(stacks[thread], OpenSpanStack::new);
                stacks[thread] = stack;
                if (!spans.isWhole(span) || !stack.push(span, spans.start(span), spans.end(span))) {
                    overlapping.set(thread);
                }
            }
        }
        for (int thread = 0; thread < stacks.length; thread++) {
            OpenSpanStack stack = stacks[thread];
            if (stack != null && !overlapping.get(thread)) {
                ownership.set(thread, stack.finish());
            }
        }
        return overlapping;
    }
}

package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.LongArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the owners of one thread whose spans overlap without nesting, or lack a start or an end. Such spans are
 * shortened or disowned, which means that they no longer count as running on the thread.
 *
 * <p>It works on a copy of the spans' times, so several threads can be resolved in parallel. An index {@code i} is a
 * position in {@code members}, which is in the order of the spans' first events.
 */
final class SpanOverlapResolver {
    private final Spans spans;
    private final BitSet withStatedDuration;
    private final Counters counters;
    private final int[] members;
    private final long[] starts;
    private final long[] ends;
    private final BitSet incomplete = new BitSet();
    private final BitSet disowned = new BitSet();

    SpanOverlapResolver(Spans spans, int[] members, BitSet withStatedDuration, Counters counters) {
        this.spans = spans;
        this.members = members;
        this.withStatedDuration = withStatedDuration;
        this.counters = counters;
        starts = new long[members.length];
        ends = new long[members.length];
        for (int i = 0; i < members.length; i++) {
            starts[i] = spans.start(members[i]);
            ends[i] = spans.end(members[i]);
            if (!spans.isWhole(members[i])) {
                incomplete.set(i);
            }
        }
    }

    /** Returns which span the thread worked for at each time. */
    Timeline resolve() {
        incomplete.stream().filter(i -> !withStatedDuration.get(members[i])).forEach(this::stopAtOtherRequest);
        findOverlapping(allExcept(incomplete)).stream().forEach(this::disown);
        if (!incomplete.isEmpty()) {
            // The times of an incomplete span are a guess, so an overlap with it does not count against a whole one.
            findOverlapping(allExcept(disowned)).stream()
                    .filter(incomplete::get)
                    .forEach(this::disown);
        }
        return ownersOf(outermostFirst(allExcept(disowned), starts, ends));
    }

    private int[] allExcept(BitSet some) {
        return IntStream.range(0, members.length).filter(i -> !some.get(i)).toArray();
    }

    /** Cuts an incomplete span off where its thread works for another request, and disowns it. */
    private void stopAtOtherRequest(int i) {
        boolean open = spans.has(members[i], SpanFlag.NO_END);
        int step = open ? 1 : -1;
        int other = i + step;
        while (other >= 0 && other < members.length && spans.sameTrace(members[i], members[other])) {
            other += step;
        }
        if (other >= 0 && other < members.length && starts[other] < ends[i] && ends[other] > starts[i]) {
            if (open) {
                ends[i] = Math.max(starts[i], starts[other]);
            } else {
                starts[i] = Math.min(ends[i], ends[other]);
            }
            spans.setTimes(members[i], starts[i], ends[i]);
            disown(i);
        }
    }

    private void disown(int i) {
        disowned.set(i);
        counters.raise(Counter.OVERLAPPING_SPANS);
        // The threads and flags of two spans are stored in one word, so parallel writes would clash.
        synchronized (spans) {
            spans.disown(members[i]);
        }
    }

    private BitSet findOverlapping(int[] candidates) {
        BitSet overlapping = new BitSet();
        findEndingAfterOuter(candidates, starts, ends, overlapping);
        if (!overlapping.isEmpty()) {
            // With time reversed, the earlier span of each pair is the one that outlives the other.
            findEndingAfterOuter(candidates, negated(ends), negated(starts), overlapping);
        }
        return overlapping;
    }

    private static long[] negated(long[] times) {
        return LongStream.of(times).map(time -> -time).toArray();
    }

    /** Finds the spans that start inside another and end after it. */
    private static void findEndingAfterOuter(int[] candidates, long[] starts, long[] ends, BitSet found) {
        LongArrayList latestEndFirst = new LongArrayList();
        for (int i : outermostFirst(candidates, starts, ends)) {
            while (!latestEndFirst.isEmpty() && latestEndFirst.get(latestEndFirst.size() - 1) <= starts[i]) {
                latestEndFirst.removeLast();
            }
            int position = Sorted.floor(latestEndFirst.size(), open -> -latestEndFirst.get(open), -ends[i]) + 1;
            if (position < latestEndFirst.size()) {
                found.set(i);
            }
            latestEndFirst.insert(position, ends[i]);
        }
    }

    /** Sorts spans by their starts, and the longer first where those are equal. */
    private static int[] outermostFirst(int[] candidates, long[] starts, long[] ends) {
        int[] sorted = Sorted.by(candidates, i -> starts[i]);
        for (int from = 0; from < sorted.length; ) {
            int to = from + 1;
            while (to < sorted.length && starts[sorted[to]] == starts[sorted[from]]) {
                to++;
            }
            if (to - from > 1) {
                System.arraycopy(
                        Sorted.by(Arrays.copyOfRange(sorted, from, to), i -> -ends[i]), 0, sorted, from, to - from);
            }
            from = to;
        }
        return sorted;
    }

    private Timeline ownersOf(int[] nested) {
        OpenSpanStack stack = new OpenSpanStack();
        for (int i : nested) {
            int span = members[i];
            stack.push(span, starts[i], ends[i]);
            int enclosing = stack.below(1);
            if (incomplete.get(i)
                    && spans.has(span, SpanFlag.NO_START)
                    && spans.parent(span) == 0
                    && enclosing != Spans.NONE
                    && spans.sameTrace(span, enclosing)) {
                // Go's end event names no parent.
                spans.setParent(span, spans.id(enclosing));
            }
        }
        return stack.finish();
    }
}

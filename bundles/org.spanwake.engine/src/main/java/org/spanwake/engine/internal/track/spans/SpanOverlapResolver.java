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
 * The spans of one thread, of which some are cut or overlap without nesting. Those are bounded or disowned. It works on
 * a copy of their times, by their places in the order of their first events; several tangles may be undone at once.
 */
final class SpanOverlapResolver {
    private final Spans spans;
    private final BitSet measured;
    private final Counters counters;
    private final int[] members;
    private final long[] starts;
    private final long[] ends;
    private final BitSet cut = new BitSet();
    private final BitSet disowned = new BitSet();

    SpanOverlapResolver(Spans spans, int[] members, BitSet measured, Counters counters) {
        this.spans = spans;
        this.members = members;
        this.measured = measured;
        this.counters = counters;
        starts = new long[members.length];
        ends = new long[members.length];
        for (int i = 0; i < members.length; i++) {
            starts[i] = spans.start(members[i]);
            ends[i] = spans.end(members[i]);
            if (!spans.isWhole(members[i])) {
                cut.set(i);
            }
        }
    }

    /** Returns the thread's owners. */
    Timeline resolve() {
        cut.stream().filter(i -> !measured.get(members[i])).forEach(this::stopAtOtherRequest);
        crossing(without(cut)).stream().forEach(this::disown);
        if (!cut.isEmpty()) {
            // The extent of a cut span is a guess, so it cannot discredit a whole one.
            crossing(without(disowned)).stream().filter(cut::get).forEach(this::disown);
        }
        return stack(outermostFirst(without(disowned), starts, ends));
    }

    private int[] without(BitSet some) {
        return IntStream.range(0, members.length).filter(i -> !some.get(i)).toArray();
    }

    /** If its thread went on to another request, a span's missing end is not at the end of the recording. */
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
        // Two spans' threads and flags share a word.
        synchronized (spans) {
            spans.disown(members[i]);
        }
    }

    private BitSet crossing(int[] candidates) {
        BitSet crossing = new BitSet();
        findOutliving(candidates, starts, ends, crossing);
        if (!crossing.isEmpty()) {
            // With time reversed, the earlier span of each pair is the one that outlives the other.
            findOutliving(candidates, negated(ends), negated(starts), crossing);
        }
        return crossing;
    }

    private static long[] negated(long[] times) {
        return LongStream.of(times).map(time -> -time).toArray();
    }

    /** Finds the spans that start inside another and end after it. */
    private static void findOutliving(int[] candidates, long[] starts, long[] ends, BitSet found) {
        LongArrayList latestEndFirst = new LongArrayList();
        for (int i : outermostFirst(candidates, starts, ends)) {
            while (!latestEndFirst.isEmpty() && latestEndFirst.get(latestEndFirst.size() - 1) <= starts[i]) {
                latestEndFirst.removeLast();
            }
            int place = Sorted.floor(latestEndFirst.size(), open -> -latestEndFirst.get(open), -ends[i]) + 1;
            if (place < latestEndFirst.size()) {
                found.set(i);
            }
            latestEndFirst.insert(place, ends[i]);
        }
    }

    /** By their starts, and the longer first. */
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

    private Timeline stack(int[] nested) {
        OpenSpanStack stack = new OpenSpanStack();
        for (int i : nested) {
            int span = members[i];
            stack.push(span, starts[i], ends[i]);
            int enclosing = stack.below(1);
            if (cut.get(i)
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

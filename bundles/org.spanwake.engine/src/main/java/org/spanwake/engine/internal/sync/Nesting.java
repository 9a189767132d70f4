package org.spanwake.engine.internal.sync;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import java.util.BitSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;

/**
 * Decides which spans can be said to have had their thread. Without attach events that holds only where they nest: a
 * thread with overlapping spans serves them by turns, and nothing says when it serves which.
 */
final class Nesting {
    private final Spans spans;
    private final BitSet measured;
    private final Counters counters;

    Nesting(Spans spans, BitSet measured, Counters counters) {
        this.spans = spans;
        this.measured = measured;
        this.counters = counters;
    }

    /** Works on the spans from {@code first} on, which are those of one host. */
    void own(int first, Ownership ownership) {
        @Nullable Stack[] stacks = new Stack[ownership.threadCount()];
        BitSet tangled = stackInOrder(first, ownership, stacks);
        for (int thread = 0; thread < stacks.length; thread++) {
            Stack stack = stacks[thread];
            if (stack != null && !tangled.get(thread)) {
                ownership.set(thread, stack.finish());
            }
        }
        Map<Integer, IntColumn> byThread = new TreeMap<>();
        for (int span = first; !tangled.isEmpty() && span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && tangled.get(thread) && !ownership.follows(spans, span)) {
                byThread.computeIfAbsent(thread, unused -> new IntColumn()).add(span);
            }
        }
        byThread.forEach((thread, own) -> ownership.set(thread, untangle(own.toArray())));
    }

    /** The usual case, in one pass. Returns the threads whose spans are not all whole and nested in their order. */
    private BitSet stackInOrder(int first, Ownership ownership, @Nullable Stack[] stacks) {
        BitSet tangled = new BitSet();
        for (int span = first; span < spans.size(); span++) {
            int thread = spans.thread(span);
            if (thread != Spans.NONE && !ownership.follows(spans, span)) {
                Stack stack = stacks[thread];
                if (stack == null) {
                    stack = new Stack();
                    stacks[thread] = stack;
                }
                if (!spans.isWhole(span) || !stack.push(span, spans.start(span), spans.end(span))) {
                    tangled.set(thread);
                }
            }
        }
        return tangled;
    }

    private Timeline untangle(int[] ofThread) {
        boolean anyCut = IntStream.of(ofThread).anyMatch(span -> !spans.isWhole(span));
        if (anyCut) {
            stopCutSpansAtOtherRequests(ofThread);
        }
        disownCrossing(IntStream.of(ofThread).filter(spans::isWhole).toArray(), span -> true);
        if (anyCut) {
            // The extent of a cut span is a guess, so it cannot discredit a whole one.
            disownCrossing(withThread(IntStream.of(ofThread)), span -> !spans.isWhole(span));
        }
        return stack(outermostFirst(withThread(IntStream.of(ofThread)), spans::start, spans::end));
    }

    private int[] withThread(IntStream candidates) {
        return candidates.filter(span -> spans.thread(span) != Spans.NONE).toArray();
    }

    /** If its thread went on to another request, a span's missing end is not at the end of the recording. */
    private void stopCutSpansAtOtherRequests(int[] inOrderOfFirstEvent) {
        for (int i = 0; i < inOrderOfFirstEvent.length; i++) {
            int span = inOrderOfFirstEvent[i];
            boolean open = spans.has(span, SpanFlag.NO_END);
            if (spans.isWhole(span) || measured.get(span)) {
                continue;
            }
            int step = open ? 1 : -1;
            int j = i + step;
            while (j >= 0 && j < inOrderOfFirstEvent.length && spans.sameTrace(span, inOrderOfFirstEvent[j])) {
                j += step;
            }
            int other = j >= 0 && j < inOrderOfFirstEvent.length ? inOrderOfFirstEvent[j] : Spans.NONE;
            if (other != Spans.NONE && spans.start(other) < spans.end(span) && spans.end(other) > spans.start(span)) {
                if (open) {
                    spans.ends.set(span, Math.max(spans.start(span), spans.start(other)));
                } else {
                    spans.starts.set(span, Math.min(spans.end(span), spans.end(other)));
                }
                disown(span);
            }
        }
    }

    private void disownCrossing(int[] candidates, IntPredicate mayDisown) {
        IntArrayList crossing = new IntArrayList();
        findOutliving(candidates, spans::start, spans::end, crossing);
        if (!crossing.isEmpty()) {
            // With time reversed, the earlier span of each pair is the one that outlives the other.
            findOutliving(candidates, span -> -spans.end(span), span -> -spans.start(span), crossing);
        }
        IntStream.of(crossing.toArray()).distinct().filter(mayDisown).forEach(this::disown);
    }

    private void disown(int span) {
        counters.raise(Counter.OVERLAPPING_SPANS);
        spans.disown(span);
    }

    /** Finds the spans that start inside another and end after it. */
    private static void findOutliving(
            int[] candidates, IntToLongFunction start, IntToLongFunction end, IntArrayList found) {
        PriorityQueue<Long> openEnds = new PriorityQueue<>();
        for (int span : outermostFirst(candidates, start, end)) {
            while (!openEnds.isEmpty() && openEnds.element() <= start.applyAsLong(span)) {
                openEnds.remove();
            }
            if (!openEnds.isEmpty() && openEnds.element() < end.applyAsLong(span)) {
                found.add(span);
            }
            openEnds.add(end.applyAsLong(span));
        }
    }

    private static int[] outermostFirst(int[] candidates, IntToLongFunction start, IntToLongFunction end) {
        return Sorted.by(Sorted.by(candidates, span -> -end.applyAsLong(span)), start);
    }

    private Timeline stack(int[] nested) {
        Stack stack = new Stack();
        for (int span : nested) {
            stack.push(span, spans.start(span), spans.end(span));
            int enclosing = stack.below(1);
            if (spans.has(span, SpanFlag.NO_START)
                    && spans.parentIds.get(span) == 0
                    && enclosing != Spans.NONE
                    && spans.sameTrace(span, enclosing)) {
                // Go's end event names no parent.
                spans.parentIds.set(span, spans.id(enclosing));
            }
        }
        return stack.finish();
    }

    /** The spans that are open on a thread, as they are gone through by their start. */
    private static final class Stack {
        private final Timeline owners = new Timeline(Spans.NONE, Spans.NONE);
        private final IntArrayList open = new IntArrayList();
        private final LongArrayList ends = new LongArrayList();

        /** Returns whether the span lies within the one around it. */
        boolean push(int span, long start, long end) {
            closeUntil(start);
            boolean nests = ends.isEmpty() || end <= ends.get(ends.size() - 1);
            owners.put(start, span, below(0));
            open.add(span);
            ends.add(end);
            return nests;
        }

        Timeline finish() {
            closeUntil(Long.MAX_VALUE);
            return owners;
        }

        private void closeUntil(long time) {
            while (!ends.isEmpty() && ends.get(ends.size() - 1) <= time) {
                open.removeLast();
                owners.put(ends.removeLast(), below(0), below(1));
            }
        }

        int below(int depth) {
            return open.size() > depth ? open.get(open.size() - 1 - depth) : Spans.NONE;
        }
    }
}

package org.spanwake.engine.internal.totals;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/**
 * Finds the long stretches of a path in which the span's own thread is not on a CPU, and the path is on threads that
 * work for one and the same other request, or for none. The many short turns of a queue are passed over in blocks.
 */
public final class LongWaits implements PathSum<LongWaits> {
    /** The blocker is the root of the other request, or {@link Spans#NONE}. */
    public record Stretch(long start, long end, int blocker) {
        long duration() {
            return end - start;
        }
    }

    private final int divisor;
    private final List<Stretch> own = new ArrayList<>();
    private final List<LongWaits> parts = new ArrayList<>(0);

    /**
     * Once this is a part: its first and last stretch, which may go on outside it, and then its long ones by length.
     */
    private @Nullable List<Stretch> candidates;

    private LongWaits(int divisor) {
        this.divisor = divisor;
    }

    /** An aggregator for stretches that take at least a span's duration divided by a number. */
    public static PathAggregator<LongWaits> aggregator(MergedGraph graph, int divisor) {
        return new PathAggregator<>(graph, () -> new LongWaits(divisor));
    }

    @Override
    public boolean isSameForWholeTrace() {
        return true;
    }

    @Override
    public void add(PathCursor cursor) {
        if (cursor.hops() > 0 || (cursor.state() != State.RUNNING && cursor.state() != State.INTERRUPT)) {
            int blocker = cursor.isBlockedByRequest() ? cursor.graph().tree().root(cursor.owner()) : Spans.NONE;
            append(own, new Stretch(cursor.start(), cursor.end(), blocker));
        }
    }

    private static void append(List<Stretch> stretches, Stretch next) {
        Stretch last = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
        if (last != null && last.end == next.start && last.blocker == next.blocker) {
            stretches.set(stretches.size() - 1, new Stretch(last.start, next.end, next.blocker));
        } else {
            stretches.add(next);
        }
    }

    @Override
    public void addAll(LongWaits other) {
        parts.add(other);
    }

    @Override
    public void addShared(LongWaits shared, PathCursor cursor, int hop) {
        addAll(shared);
    }

    /**
     * The stretches of at least some length, in order. That length must be at least the aggregator's share of the span.
     */
    public List<Stretch> atLeast(long nanos) {
        List<Stretch> stretches = joined(nanos);
        stretches.removeIf(stretch -> stretch.duration() < nanos);
        return stretches;
    }

    /** The stretches in order, without the short ones from inside the parts. */
    private List<Stretch> joined(long least) {
        List<Stretch> all = new ArrayList<>(own);
        for (LongWaits part : parts) {
            List<Stretch> ofPart = part.candidates();
            for (int i = 0; i < ofPart.size() && (i < 2 || ofPart.get(i).duration() >= least); i++) {
                all.add(ofPart.get(i));
            }
        }
        all.sort(Comparator.comparingLong(Stretch::start));
        List<Stretch> joined = new ArrayList<>();
        all.forEach(stretch -> append(joined, stretch));
        return joined;
    }

    private List<Stretch> candidates() {
        if (candidates == null) {
            List<Stretch> all = joined(0);
            if (all.size() > 2) {
                all.add(1, all.remove(all.size() - 1));
                long least = (all.get(1).end - all.get(0).start) / divisor;
                all.subList(2, all.size()).removeIf(stretch -> stretch.duration() < least);
                all.subList(2, all.size()).sort(Comparator.comparingLong(stretch -> -stretch.duration()));
            }
            candidates = all;
            parts.clear();
        }
        return candidates;
    }
}

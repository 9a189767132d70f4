package org.spanwake.engine.internal.track.spans;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;

/**
 * Estimates how far the clocks of one trace's processes disagree. A clock is trusted unless it puts a callee before its
 * caller, or a server outside its client. A server is then centred in its client, and any other callee is moved to its
 * caller's start.
 */
final class FileClockSkew {
    private FileClockSkew() {}

    /**
     * Returns what to add to each span's times.
     *
     * @param anchors the shifts of the spans whose true times are known; with none, the roots' clocks are trusted
     */
    static Map<FileSpan, Long> shifts(List<FileSpan> trace, Map<FileSpan, Long> anchors) {
        Map<FileSpan, Long> shifts = new HashMap<>(anchors);
        Map<FileSpan, List<FileSpan>> children = new HashMap<>();
        for (FileSpan span : trace) {
            if (span.parent != null) {
                children.computeIfAbsent(span.parent, parent -> new ArrayList<>())
                        .add(span);
            }
        }
        propagate(new ArrayDeque<>(anchors.keySet()), children, shifts);
        for (FileSpan span : trace) {
            if (span.parent == null && shifts.putIfAbsent(span, 0L) == null) {
                propagate(new ArrayDeque<>(List.of(span)), children, shifts);
            }
        }
        return shifts;
    }

    /** Works outwards from the queued spans, whose shifts are known, to their parents and children. */
    private static void propagate(
            Deque<FileSpan> queue, Map<FileSpan, List<FileSpan>> children, Map<FileSpan, Long> shifts) {
        while (!queue.isEmpty()) {
            FileSpan known = queue.remove();
            long shift = shifts.getOrDefault(known, 0L);
            List<FileSpan> neighbours = new ArrayList<>(children.getOrDefault(known, List.of()));
            if (known.parent != null) {
                neighbours.add(known.parent);
            }
            for (FileSpan next : neighbours) {
                if (!shifts.containsKey(next)) {
                    shifts.put(next, shiftOfNeighbour(known, shift, next));
                    queue.add(next);
                }
            }
        }
    }

    private static long shiftOfNeighbour(FileSpan known, long shift, FileSpan next) {
        if (known.sharesClockWith(next)) {
            return shift;
        }
        return next == known.parent ? -correction(next, 0, known, shift) : correction(known, shift, next, 0);
    }

    /** What must be added to a child's times, or taken from its parent's. */
    private static long correction(FileSpan parent, long parentShift, FileSpan child, long childShift) {
        long lead = child.start + childShift - parent.start - parentShift;
        if (parent.undated || child.undated || parent.duration == FileSpan.NO_TIME) {
            return 0;
        }
        long slack = parent.duration - Math.max(0, child.duration);
        boolean call = parent.kind == Kind.CLIENT && child.kind == Kind.SERVER && !child.follows;
        if (lead < 0 || (call && slack >= 0 && lead > slack)) {
            return (call ? Math.max(0, slack / 2) : 0) - lead;
        }
        return 0;
    }
}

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
 * Finds by how much the clocks of one trace's processes disagree. A clock is taken to be right unless it puts a callee
 * before its caller, or a server outside its client. The inner span is then put in the middle of the outer one.
 */
final class FileClockSkew {

    private FileClockSkew() {}

    /**
     * What to add to each span's times.
     *
     * @param anchors the same for the spans whose true times are known; with none, the roots' clocks are trusted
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
        spread(new ArrayDeque<>(anchors.keySet()), children, shifts);
        for (FileSpan span : trace) {
            if (span.parent == null && shifts.putIfAbsent(span, 0L) == null) {
                spread(new ArrayDeque<>(List.of(span)), children, shifts);
            }
        }
        return shifts;
    }

    private static void spread(
            Deque<FileSpan> placed, Map<FileSpan, List<FileSpan>> children, Map<FileSpan, Long> shifts) {
        while (!placed.isEmpty()) {
            FileSpan known = placed.remove();
            long shift = shifts.getOrDefault(known, 0L);
            List<FileSpan> neighbours = new ArrayList<>(children.getOrDefault(known, List.of()));
            if (known.parent != null) {
                neighbours.add(known.parent);
            }
            for (FileSpan next : neighbours) {
                if (!shifts.containsKey(next)) {
                    shifts.put(next, shiftBeside(known, shift, next));
                    placed.add(next);
                }
            }
        }
    }

    private static long shiftBeside(FileSpan known, long shift, FileSpan next) {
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

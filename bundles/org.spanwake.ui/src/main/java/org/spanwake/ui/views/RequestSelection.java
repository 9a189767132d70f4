package org.spanwake.ui.views;

import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfWindowRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The selection in one recording, which all of Spanwake's views share.
 *
 * @param span the selected span, or {@link Spans#NONE}
 * @param picked the root spans of the requests that the views are narrowed to, slowest first; or null for all
 * @param reason tells the user how they were picked
 */
public record RequestSelection(int span, int @Nullable [] picked, String reason) {
    private static final RequestSelection NOTHING = new RequestSelection(Spans.NONE, null, "");
    private static final Map<Requests, RequestSelection> CURRENT = Collections.synchronizedMap(new WeakHashMap<>());
    /** Zooming to a span adds a margin on each side of its duration divided by this. */
    private static final int MARGIN = 6;

    /** Tells the views that the selection of some recording has changed. */
    public static final class Signal extends TmfSignal {
        Signal(Object source) {
            super(source);
        }
    }

    public static RequestSelection of(Requests requests) {
        return CURRENT.getOrDefault(requests, NOTHING);
    }

    private static void set(Requests requests, RequestSelection selection) {
        CURRENT.put(requests, selection);
        TmfSignalManager.dispatchSignal(new Signal(selection));
    }

    /** Selects a span without moving the time graphs. */
    public static void select(Requests requests, int span) {
        RequestSelection now = of(requests);
        if (now.span != span) {
            set(requests, new RequestSelection(span, now.picked, now.reason));
        }
    }

    /** Selects a span, puts the cursor on its start, and zooms every time graph to it. */
    public static void reveal(ITmfTrace trace, Requests requests, int span) {
        long start = requests.spans().start(span);
        long end = requests.spans().end(span);
        select(requests, span);
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(
                of(requests), TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(start), trace));
        zoom(trace, start - (end - start) / MARGIN, end + (end - start) / MARGIN + 1);
    }

    /** Narrows the views to some requests, and zooms to them. */
    public static void pick(ITmfTrace trace, Requests requests, int[] roots, String reason) {
        set(requests, new RequestSelection(roots.length == 0 ? of(requests).span : roots[0], roots, reason));
        if (roots.length > 0) {
            long start =
                    IntStream.of(roots).mapToLong(requests.spans()::start).min().orElseThrow();
            long end =
                    IntStream.of(roots).mapToLong(requests.spans()::end).max().orElseThrow();
            zoom(trace, start - (end - start) / (4 * MARGIN), end + (end - start) / (4 * MARGIN) + 1);
        }
    }

    public static void unpick(Requests requests) {
        set(requests, new RequestSelection(of(requests).span, null, ""));
    }

    public static void zoom(ITmfTrace trace, long start, long end) {
        TmfTimeRange range = new TmfTimeRange(TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(end));
        TmfSignalManager.dispatchSignal(new TmfWindowRangeUpdatedSignal(NOTHING, range, trace));
    }

    /** A filter that accepts the picked requests, or all requests if none is picked. */
    Predicate<RequestSegment> filter() {
        BitSet roots = new BitSet();
        IntStream.of(picked == null ? new int[0] : picked).forEach(roots::set);
        return request -> picked == null || roots.get(request.root());
    }
}

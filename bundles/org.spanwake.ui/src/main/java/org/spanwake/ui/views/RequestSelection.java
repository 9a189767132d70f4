package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfWindowRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The selection in one recording, which all of Spanwake's views share. Any thread may change it.
 *
 * @param span the selected span, or {@link Spans#NONE}
 * @param time an instant in the selected segment of the span's path, or {@link #WHOLE_SPAN}. It is before the span's
 *     start if the wait before the span is selected.
 * @param narrowing the requests that the views are narrowed to
 */
public record RequestSelection(int span, long time, Narrowing narrowing) {
    /** The time of a selection that has no segment. */
    public static final long WHOLE_SPAN = Long.MIN_VALUE;

    private static final RequestSelection NOTHING = new RequestSelection(Spans.NONE, WHOLE_SPAN, Narrowing.NONE);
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

    private static void change(Requests requests, UnaryOperator<RequestSelection> change) {
        RequestSelection before;
        RequestSelection after;
        synchronized (CURRENT) {
            before = of(requests);
            after = change.apply(before);
            CURRENT.put(requests, after);
        }
        if (!after.equals(before)) {
            TmfSignalManager.dispatchSignal(new Signal(after));
        }
    }

    /** Selects a whole span without moving the time graphs. */
    public static void select(Requests requests, int span) {
        select(requests, span, WHOLE_SPAN);
    }

    /** Selects the segment of a span's path at a time, without moving the time graphs. */
    public static void select(Requests requests, int span, long time) {
        change(requests, now -> new RequestSelection(span, time, now.narrowing));
    }

    /** Jumps to a span: selects it, puts the cursor on its start, and zooms every time graph to it. */
    public static void reveal(ITmfTrace trace, Requests requests, int span) {
        JumpHistory.of(requests).remember(trace, requests);
        select(requests, span);
        zoomTo(trace, requests, span);
        moveCursor(trace, requests.spans().start(span), requests.spans().start(span));
    }

    /** Jumps to some requests: narrows the views to them, selects the first, and zooms to them all. */
    public static void pick(ITmfTrace trace, Requests requests, int[] roots, String reason) {
        JumpHistory.of(requests).remember(trace, requests);
        restore(requests, roots.length == 0 ? of(requests).span : roots[0], WHOLE_SPAN, roots, reason);
        zoomTo(trace, requests, roots);
    }

    /** Sets everything but the search. */
    static void restore(Requests requests, int span, long time, int @Nullable [] picked, String reason) {
        change(requests, now -> new RequestSelection(span, time, now.narrowing.withPick(picked, reason)));
    }

    /**
     * Narrows the views to the root spans that a search found, slowest first. Null ends the search. If that hides the
     * selected request, the views go to the first that is shown.
     */
    public static void search(Requests requests, String query, int @Nullable [] found) {
        change(requests, now -> new RequestSelection(now.span, now.time, now.narrowing.withSearch(query, found)));
        RequestSelection now = of(requests);
        int[] shown = now.shown();
        boolean isHidden =
                now.span == Spans.NONE || !now.narrowing.shows(requests.tree().root(now.span));
        if (found != null && shown != null && shown.length > 0 && isHidden) {
            select(requests, shown[0]);
            TmfTraceManager.getInstance().getOpenedTraces().stream()
                    .filter(trace -> resultOf(trace) == requests)
                    .forEach(trace -> zoomTo(trace, requests, shown[0]));
        }
    }

    /** The result of a trace's analysis, or null if there is none yet. */
    static @Nullable Requests resultOf(@Nullable ITmfTrace trace) {
        RequestAnalysisModule module = RequestAnalysisModule.of(trace);
        return module == null ? null : module.result();
    }

    /** Shows all requests again: ends both the pick and the search. */
    public static void unpick(Requests requests) {
        change(requests, now -> new RequestSelection(now.span, now.time, Narrowing.NONE));
    }

    /** Zooms every time graph to some spans and the waits before them. */
    static void zoomTo(ITmfTrace trace, Requests requests, int... spans) {
        if (spans.length > 0) {
            long start = IntStream.of(spans)
                    .mapToLong(span -> WaitBefore.of(requests, span).start())
                    .min()
                    .orElseThrow();
            long end =
                    IntStream.of(spans).mapToLong(requests.spans()::end).max().orElseThrow();
            long margin = (end - start) / (spans.length == 1 ? MARGIN : 4 * MARGIN);
            zoom(trace, start - margin, end + margin + 1);
        }
    }

    public static void zoom(ITmfTrace trace, long start, long end) {
        TmfTimeRange range = new TmfTimeRange(TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(end));
        TmfSignalManager.dispatchSignal(new TmfWindowRangeUpdatedSignal(NOTHING, range, trace));
    }

    /** Sets Trace Compass's selected time range. Zoom first, or each time graph scrolls to the cursor by itself. */
    static void moveCursor(ITmfTrace trace, long start, long end) {
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(
                NOTHING, TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(end), trace));
    }

    /** The root spans of the picked requests, the most important first; or null if none is picked. */
    public int @Nullable [] picked() {
        return narrowing.picked();
    }

    /** Tells the user how the requests were picked. */
    public String reason() {
        return narrowing.reason();
    }

    /** The root spans that the search found, slowest first; or null if there is no search. */
    public int @Nullable [] found() {
        return narrowing.found();
    }

    /** The text of the search, or the empty string. */
    public String query() {
        return narrowing.query();
    }

    /** The root spans that are both picked and found, or null for all. It is the same array until either changes. */
    public int @Nullable [] shown() {
        return narrowing.shown();
    }

    /** A filter that accepts the {@link #shown} requests. */
    public Predicate<RequestSegment> filter() {
        return request -> narrowing.shows(request.root());
    }
}

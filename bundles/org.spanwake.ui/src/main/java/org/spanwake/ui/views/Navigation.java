package org.spanwake.ui.views;

import java.util.stream.IntStream;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfWindowRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.model.spans.Spans;

/** Takes the views to requests: changes the {@link RequestSelection}, and moves the time graphs to match. */
public final class Navigation {
    /** Zooming to a span adds a margin on each side of its duration divided by this. */
    private static final int MARGIN = 6;

    private Navigation() {}

    /** Jumps to a span: selects it, puts the cursor on its start, and zooms every time graph to it. */
    public static void reveal(ITmfTrace trace, Requests requests, int span) {
        JumpHistory.of(requests).remember(trace, requests);
        RequestSelection.select(requests, span);
        zoomTo(trace, requests, span);
        moveCursor(trace, requests.spans().start(span), requests.spans().start(span));
    }

    /** Jumps to some requests: narrows the views to them, selects the first, and zooms to them all. */
    public static void pick(ITmfTrace trace, Requests requests, int[] roots, String reason) {
        JumpHistory.of(requests).remember(trace, requests);
        RequestSelection.restore(
                requests,
                roots.length == 0 ? RequestSelection.of(requests).span() : roots[0],
                RequestSelection.WHOLE_SPAN,
                roots,
                reason);
        zoomTo(trace, requests, roots);
    }

    /**
     * Narrows the views to the root spans that a search found, slowest first. Null ends the search. If that hides the
     * selected request, the views go to the first that is shown.
     */
    public static void search(Requests requests, String query, int @Nullable [] found) {
        RequestSelection.narrow(requests, query, found);
        RequestSelection now = RequestSelection.of(requests);
        int[] shown = now.shown();
        boolean isHidden = now.span() == Spans.NONE
                || !now.narrowing().shows(requests.tree().root(now.span()));
        if (found != null && shown != null && shown.length > 0 && isHidden) {
            RequestSelection.select(requests, shown[0]);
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
        TmfSignalManager.dispatchSignal(new TmfWindowRangeUpdatedSignal(Navigation.class, range, trace));
    }

    /** Sets Trace Compass's selected time range. Zoom first, or each time graph scrolls to the cursor by itself. */
    static void moveCursor(ITmfTrace trace, long start, long end) {
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(
                Navigation.class, TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(end), trace));
    }
}

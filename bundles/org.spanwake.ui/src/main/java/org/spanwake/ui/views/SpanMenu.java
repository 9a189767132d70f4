package org.spanwake.ui.views;

import static java.util.Objects.requireNonNull;
import static org.spanwake.ui.views.Widgets.action;

import java.util.Map;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.dnd.Transfer;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.ui.IWorkbenchPage;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;

/** The context menu of a span, which all views share. */
public final class SpanMenu {
    public static final String RESOURCES_VIEW = "org.eclipse.tracecompass.analysis.os.linux.views.resources";
    public static final String CONTROL_FLOW_VIEW = "org.eclipse.tracecompass.analysis.os.linux.views.controlflow";

    private final IWorkbenchPage page;
    private final ITmfTrace trace;
    private final Requests requests;
    private final int span;
    private final long time;
    private final @Nullable Segment segment;

    /** Creates the menu. If {@code time} is on one of the span's bars, the actions apply to that bar. */
    public SpanMenu(IWorkbenchPage page, ITmfTrace trace, Requests requests, int span, long time) {
        this.page = page;
        this.trace = trace;
        this.requests = requests;
        this.span = span;
        this.time = time;
        this.segment = new PathSegments(requests.graph())
                .of(span, time, time + 1).stream().findFirst().orElse(null);
    }

    public void fill(IMenuManager menu) {
        int blocker = blocker();
        menu.add(action(
                "Go to Blocking Request", blocker != Spans.NONE, () -> Navigation.reveal(trace, requests, blocker)));
        menu.add(action("Show Requests That This One Delayed", true, this::showDelayed));
        menu.add(action(
                "Show All Requests",
                RequestSelection.of(requests).shown() != null,
                () -> RequestSelection.unpick(requests)));
        menu.add(new Separator());
        Lane lane = segment != null ? segment.lane() : requests.graph().laneOf(span);
        menu.add(action("Show in Control Flow", lane != null, () -> showIn(CONTROL_FLOW_VIEW, requireNonNull(lane))));
        menu.add(action("Show in Resources", lane != null, () -> showIn(RESOURCES_VIEW, requireNonNull(lane))));
        menu.add(new Separator());
        boolean shown = ShownCalls.spans(requests).contains(span);
        menu.add(action(
                shown ? "Hide System Calls" : "Show System Calls",
                true,
                () -> ShownCalls.show(trace, requests, span, !shown)));
        menu.add(action("Zoom to Span", true, () -> Navigation.reveal(trace, requests, span)));
        menu.add(action("Copy Trace Id", true, this::copyTraceId));
    }

    /** The request that the span is behind at the menu's time, or else for longest, whether it had begun or not. */
    private int blocker() {
        WaitBefore wait = WaitBefore.of(requests, span);
        int atTime = segment != null ? segment.behind() : wait.behindAt(time);
        if (atTime != Spans.NONE) {
            return atTime;
        }
        PathTotals totals = requests.totals(span);
        WaitBefore.Blocker ahead = wait.topBlocker();
        return ahead.nanos() > totals.behind() ? ahead.root() : totals.topBlocker();
    }

    private void showDelayed() {
        int root = requests.tree().root(span);
        Job.create("Finding the delayed requests", monitor -> {
                    Map<Integer, Long> delayed = requests.reverseLinks().delayedBy(root);
                    WaitBefore.delayedBy(requests, root)
                            .forEach((other, waited) -> delayed.merge(other, waited, Long::sum));
                    long nanos =
                            delayed.values().stream().mapToLong(Long::longValue).sum();
                    int[] roots = IntStream.concat(
                                    IntStream.of(root),
                                    IntStream.of(Sorted.by(
                                            delayed.keySet().stream()
                                                    .mapToInt(Integer::intValue)
                                                    .toArray(),
                                            other -> -delayed.getOrDefault(other, 0L))))
                            .toArray();
                    Navigation.pick(
                            trace,
                            requests,
                            roots,
                            requests.labelWithId(root) + " delayed " + Words.count(delayed.size(), "request")
                                    + (nanos == 0 ? "" : " by " + Words.duration(nanos) + " in all"));
                })
                .schedule();
    }

    private void showIn(String view, Lane lane) {
        boolean onBar = segment != null || WaitBefore.of(requests, span).contains(time);
        StockRow.show(
                page,
                view,
                trace,
                requests,
                lane,
                onBar ? time : requests.spans().start(span));
    }

    private void copyTraceId() {
        Clipboard clipboard = new Clipboard(Display.getCurrent());
        clipboard.setContents(
                new Object[] {requests.spans().traceId(span)}, new Transfer[] {TextTransfer.getInstance()});
        clipboard.dispose();
    }
}

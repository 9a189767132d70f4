package org.spanwake.ui.views;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Listener;
import org.eclipse.tracecompass.analysis.os.linux.core.model.OsStrings;
import org.eclipse.tracecompass.tmf.core.TmfStrings;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.spanwake.core.Requests;
import org.spanwake.core.TraceClocks;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/**
 * Shows a thread at one instant in Trace Compass's own time graphs: its row in Control Flow, and its CPU's in
 * Resources.
 *
 * <p>Those views build their rows in the background and tell nobody when they have. So this looks for the row each time
 * that the view is painted, until it is there or the user has moved on.
 */
final class StockRow implements Listener {
    private final ITmfTrace trace;
    private final TimeGraphViewer viewer;
    private final long time;
    private final Predicate<TimeGraphEntry> wanted;

    private StockRow(ITmfTrace trace, TimeGraphViewer viewer, long time, Predicate<TimeGraphEntry> wanted) {
        this.trace = trace;
        this.viewer = viewer;
        this.time = time;
        this.wanted = wanted;
    }

    /** Opens a stock view, and jumps to where it shows a time of our views: it has each host's clock as recorded. */
    static void show(IWorkbenchPage page, String viewId, ITmfTrace trace, Requests requests, Lane lane, long time) {
        TimeGraphKeys.releaseWithFocus(Display.getCurrent());
        List<ITmfTrace> hostTraces;
        TimeGraphViewer viewer;
        try {
            hostTraces = TraceClocks.tracesOf(trace, lane.host());
            viewer = ((AbstractTimeGraphView) page.showView(viewId)).getTimeGraphViewer();
        } catch (PartInitException e) {
            showError(page, "That view is not installed: " + e.getMessage());
            return;
        } catch (IOException e) {
            showError(page, InputException.describe(e));
            return;
        }
        JumpHistory.of(requests).remember(trace, requests);
        long recorded = TraceClocks.asRecorded(requests, lane.host(), time);
        TmfTimeRange window = ViewUpdater.window(trace);
        long from = window.getStartTime().toNanos();
        long to = window.getEndTime().toNanos();
        long shift = time >= from && time <= to ? recorded - time : recorded - from - (to - from) / 2;
        Navigation.zoom(trace, from + shift, to + shift);
        // On the very time of a context switch, Control Flow would select one of its two threads by itself.
        long cursor = recorded + 1;
        Navigation.moveCursor(trace, cursor, cursor);

        Predicate<TimeGraphEntry> wanted = rowOf(viewId, lane, time)
                .and(row -> row.getStartTime() <= cursor && row.getEndTime() >= cursor)
                .and(row -> hostTraces.contains(BaseDataProviderTimeGraphView.getTrace(row)));
        viewer.getTimeGraphControl().addListener(SWT.Paint, new StockRow(trace, viewer, cursor, wanted));
        viewer.getTimeGraphControl().redraw();
    }

    /** Tells which of a host's rows stands for a thread. In Resources, that is the top one if it is on no CPU. */
    private static Predicate<TimeGraphEntry> rowOf(String viewId, Lane lane, long time) {
        if (viewId.equals(SpanMenu.CONTROL_FLOW_VIEW)) {
            return row -> row.getMetadata()
                    .containsEntry(OsStrings.tid(), carrierOf(lane, time).tid());
        }
        int cpu = cpuOf(lane, time);
        return row -> cpu < 0 ? row.getParent() == null : row.getMetadata().containsEntry(TmfStrings.cpu(), cpu);
    }

    private static void showError(IWorkbenchPage page, String message) {
        MessageDialog.openError(page.getWorkbenchWindow().getShell(), "Show In", Widgets.forLabel(message));
    }

    /** A real thread itself. For a user-level one, its carrier at a time, or else its first. */
    private static KernelThread carrierOf(Lane lane, long time) {
        KernelHistory kernel = lane.host().kernel();
        return kernel.threads().stream()
                .filter(real -> !real.isUserLevel()
                        && kernel.actor(real.index(), time) == lane.thread().index())
                .findFirst()
                .orElse(kernel.threads().get(lane.thread().firstCarrier()));
    }

    /** The CPU that a thread runs on or waits for at a time, or -1. */
    private static int cpuOf(Lane lane, long time) {
        int node = lane.nodes().entryAt(time);
        if (!lane.isLink(node) && lane.state(node) == State.PREEMPTED) {
            return lane.cpu(node);
        }
        KernelHistory kernel = lane.host().kernel();
        return IntStream.range(0, kernel.cpus().size())
                .filter(cpu -> kernel.actor(kernel.occupants(cpu).valueAt(time), time)
                        == lane.thread().index())
                .findFirst()
                .orElse(-1);
    }

    @Override
    public void handleEvent(Event paint) {
        boolean movedOn =
                TmfTraceManager.getInstance().getActiveTrace() != trace || ViewUpdater.selectedTimes(trace)[0] != time;
        List<TimeGraphEntry> tops = Stream.of(
                        viewer.getTimeGraphContentProvider().getElements(viewer.getInput()))
                .map(TimeGraphEntry.class::cast)
                .toList();
        Optional<TimeGraphEntry> found = movedOn
                ? Optional.empty()
                : PathView.withDescendants(tops).stream().filter(wanted).findFirst();
        if (movedOn || found.isPresent()) {
            viewer.getTimeGraphControl().removeListener(SWT.Paint, this);
        }
        found.ifPresent(row -> paint.display.asyncExec(() -> {
            if (!viewer.getControl().isDisposed()) {
                // A background job may have added the row since the viewer last read its rows.
                viewer.refresh();
                viewer.selectAndReveal(row);
                viewer.setTopIndex(viewer.getSelectionIndex()
                        - viewer.getTimeGraphControl().countPerPage() / 2);
            }
        }));
    }
}

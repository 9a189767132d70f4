package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.sync.Spans;

/** Brings a newly analysed recording to where its requests are, and selects the slowest. */
final class FirstZoom extends Job {
    private static final Set<Requests> STARTED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private static final long POLL_MILLIS = 100;
    /** How often a trace that is not being indexed is asked again before its range is taken as final. */
    private static final int PATIENCE = 20;

    private final ITmfTrace trace;
    private final Requests requests;
    private int polls;

    private FirstZoom(ITmfTrace trace, Requests requests) {
        super("Zooming to the requests");
        this.trace = trace;
        this.requests = requests;
        setSystem(true);
    }

    static void start(ITmfTrace trace, Requests requests) {
        if (STARTED.add(requests)) {
            new FirstZoom(trace, requests).schedule();
        }
    }

    /** Trace Compass clips a window to the part of a trace that it has indexed, so that is waited for. */
    @Override
    protected IStatus run(IProgressMonitor monitor) {
        if (!TmfTraceManager.getInstance().getOpenedTraces().contains(trace)
                || RequestSelection.of(requests).span() != Spans.NONE) {
            return Status.OK_STATUS;
        }
        if (trace.getEndTime().toNanos() < requests.end() && (trace.isIndexing() || polls++ < PATIENCE)) {
            schedule(POLL_MILLIS);
            return Status.OK_STATUS;
        }
        long margin = (requests.end() - requests.start()) / 50;
        RequestSelection.zoom(trace, requests.start() - margin, requests.end() + margin);
        requests.summary().slowest().stream()
                .findFirst()
                .ifPresent(slowest -> RequestSelection.select(requests, slowest));
        return Status.OK_STATUS;
    }
}

package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.tracecompass.tmf.core.timestamp.ITmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfContext;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.model.spans.Spans;

/** Zooms a newly analysed recording to its slowest request, and selects that. */
final class FirstZoom extends Job {
    private static final Set<Requests> STARTED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private final ITmfTrace trace;
    private final Requests requests;

    private FirstZoom(ITmfTrace trace, Requests requests) {
        super("Zooming to the slowest request");
        this.trace = trace;
        this.requests = requests;
        setSystem(true);
    }

    static void start(ITmfTrace trace, Requests requests) {
        if (STARTED.add(requests)) {
            new FirstZoom(trace, requests).schedule();
        }
    }

    @Override
    protected IStatus run(IProgressMonitor monitor) {
        try {
            TmfTraceManager.getTraceSet(trace).forEach(FirstZoom::readLastEvent);
        } catch (RuntimeException e) {
            if (isOpen()) {
                throw e;
            }
        }
        if (isOpen() && RequestSelection.of(requests).span() == Spans.NONE) {
            requests.slowestFirst().stream().findFirst().ifPresent(slowest -> {
                // The summary leaves out requests that the recording cuts short.
                int root = requests.summary().slowest().stream().findFirst().orElse(slowest.root());
                RequestSelection.zoomTo(trace, requests, root);
                RequestSelection.select(requests, root);
            });
        }
        return Status.OK_STATUS;
    }

    private boolean isOpen() {
        return TmfTraceManager.getInstance().getOpenedTraces().contains(trace);
    }

    /**
     * Makes Trace Compass learn where a trace ends. It clips every window to the events that it has read of an
     * experiment's members. Those are few while it indexes them, and stay few if it finds an existing index.
     */
    private static void readLastEvent(ITmfTrace member) {
        ITmfTimestamp end = member.readEnd();
        if (end != null) {
            ITmfContext context = member.seekEvent(end);
            member.getNext(context);
            context.dispose();
        }
    }
}

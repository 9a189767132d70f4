package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.spanwake.core.RequestAnalysisModule;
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
        // The analysis goes on for a moment after it has a result, until Trace Compass knows where the traces end.
        Optional.ofNullable(RequestAnalysisModule.of(trace)).ifPresent(RequestAnalysisModule::waitForCompletion);
        if (isOpen() && RequestSelection.of(requests).span() == Spans.NONE) {
            requests.slowestFirst().stream().findFirst().ifPresent(slowest -> {
                // The summary leaves out requests that the recording cuts short.
                int root = requests.summary().slowest().stream().findFirst().orElse(slowest.root());
                Navigation.zoomTo(trace, requests, root);
                RequestSelection.select(requests, root);
            });
        }
        return Status.OK_STATUS;
    }

    private boolean isOpen() {
        return TmfTraceManager.getInstance().getOpenedTraces().contains(trace);
    }
}

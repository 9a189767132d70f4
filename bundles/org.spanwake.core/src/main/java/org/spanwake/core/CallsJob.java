package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.IJobChangeEvent;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.core.runtime.jobs.JobChangeAdapter;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.findings.IoFindings;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Reads a recording's system calls in the background, once, when a view first asks for them. */
public final class CallsJob {

    private final Summary summary;
    private final List<Runnable> doneCallbacks = new ArrayList<>();
    private volatile @Nullable CallDetails result;
    private volatile String message = "";
    private volatile boolean running;
    private volatile Map<Path, ITmfTrace> members = Map.of();

    CallsJob(Summary summary) {
        this.summary = summary;
    }

    /** Null until the calls have been read. */
    public @Nullable CallDetails result() {
        return result;
    }

    public boolean isRunning() {
        return running;
    }

    /** A status for the user: that the calls are being read, or why they could not be. Otherwise empty. */
    public String message() {
        return message;
    }

    /**
     * Starts reading the calls, and runs {@code onDone} on the job's thread after success or failure. Does nothing if
     * they have been read already.
     */
    public synchronized void start(ITmfTrace trace, Runnable onDone) {
        if (result != null) {
            return;
        }
        doneCallbacks.add(onDone);
        if (!running) {
            running = true;
            message = "Reading the system calls...";
            Job job = Job.create("Reading system calls", (ICoreRunnable) monitor -> run(trace, monitor));
            // Use a listener, because it is also called for a job that is cancelled before it runs.
            job.addJobChangeListener(new JobChangeAdapter() {
                @Override
                public void done(IJobChangeEvent event) {
                    end().forEach(Runnable::run);
                }
            });
            job.schedule();
        }
    }

    private synchronized List<Runnable> end() {
        List<Runnable> callbacks = List.copyOf(doneCallbacks);
        doneCallbacks.clear();
        message = message.endsWith("...") ? "" : message;
        running = false;
        return callbacks;
    }

    private void run(ITmfTrace trace, IProgressMonitor monitor) {
        Progress progress = new ProgressBar(monitor, () -> {
            RequestAnalysisModule module = RequestAnalysisModule.of(trace);
            return module == null || module.result() == null;
        });
        members = RequestAnalysisModule.members(trace);
        try (Pipeline pipeline = TraceClocks.pipeline(members, List.of(), progress)) {
            result = new CallDetails(pipeline.syscalls(summary.analysis()), summary, progress);
        } catch (CancellationException e) {
            message = "";
        } catch (IOException e) {
            message = InputException.describe(e);
        } catch (OutOfMemoryError e) {
            message = "The system calls do not fit in memory. Raise -Xmx in tracecompass.ini.";
        }
    }

    /**
     * Computes the findings for a summary of selected requests. They include those about I/O once the calls have been
     * read.
     */
    public List<Finding> findings(Summary subset, Progress progress) throws IOException {
        if (result == null) {
            return Findings.of(subset);
        }
        try (Pipeline pipeline = TraceClocks.pipeline(members, List.of(), progress)) {
            return Findings.of(
                    subset, IoFindings.read(pipeline.syscalls(subset.analysis()), subset, call -> {}, progress));
        }
    }
}

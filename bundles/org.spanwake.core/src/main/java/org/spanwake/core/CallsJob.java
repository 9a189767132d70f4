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
    private final List<Runnable> waiting = new ArrayList<>();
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

    /** That they are being read, or why they could not be; else empty. */
    public String message() {
        return message;
    }

    /** Starts reading unless that is done. {@code ended} is run on the job's thread, after success or failure. */
    public synchronized void start(ITmfTrace trace, Runnable ended) {
        if (result != null) {
            return;
        }
        waiting.add(ended);
        if (!running) {
            running = true;
            message = "Reading the system calls...";
            Job job = Job.create("Reading system calls", (ICoreRunnable) monitor -> run(trace, monitor));
            // A job that is cancelled before it runs still ends.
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
        List<Runnable> told = List.copyOf(waiting);
        waiting.clear();
        message = message.endsWith("...") ? "" : message;
        running = false;
        return told;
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

    /** The findings for a summary of some requests. They include those about I/O once the calls have been read. */
    public List<Finding> findings(Summary some, Progress progress) throws IOException {
        if (result == null) {
            return Findings.of(some);
        }
        try (Pipeline pipeline = TraceClocks.pipeline(members, List.of(), progress)) {
            return Findings.of(some, IoFindings.read(pipeline.syscalls(some.analysis()), some, call -> {}, progress));
        }
    }
}

package org.spanwake.core;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.tracecompass.analysis.timing.core.segmentstore.IAnalysisProgressListener;
import org.eclipse.tracecompass.analysis.timing.core.segmentstore.ISegmentStoreProvider;
import org.eclipse.tracecompass.segmentstore.core.ISegment;
import org.eclipse.tracecompass.segmentstore.core.ISegmentStore;
import org.eclipse.tracecompass.tmf.core.analysis.TmfAbstractAnalysisModule;
import org.eclipse.tracecompass.tmf.core.segment.ISegmentAspect;
import org.eclipse.tracecompass.tmf.core.timestamp.ITmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfContext;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.pipeline.IndexFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.RequestTable;

/**
 * The Trace Compass analysis that computes the critical paths of all requests in an experiment of kernel and user-space
 * traces.
 */
public final class RequestAnalysisModule extends TmfAbstractAnalysisModule implements ISegmentStoreProvider {
    public static final String ID = "org.spanwake.core.requests";

    private static final String PACKAGES = "spanwake.app-package";

    /** Caches {@link #missingFrom}: the project explorer asks repeatedly, and each answer parses the metadata. */
    private static final Map<ITmfTrace, Optional<String>> MISSING = Collections.synchronizedMap(new WeakHashMap<>());

    private final List<IAnalysisProgressListener> listeners = new CopyOnWriteArrayList<>();
    private volatile @Nullable Requests result;
    private volatile String problem = "";
    private volatile boolean cancelled;

    /** The module of a trace, or null if the analysis cannot run on it. */
    public static @Nullable RequestAnalysisModule of(@Nullable ITmfTrace trace) {
        return trace != null && trace.getAnalysisModule(ID) instanceof RequestAnalysisModule module ? module : null;
    }

    /** Says what a trace lacks for the analysis and how to record it. Empty if it lacks nothing. */
    public static Optional<String> missingFrom(ITmfTrace trace) {
        return MISSING.computeIfAbsent(trace, RequestAnalysisModule::examine);
    }

    private static Optional<String> examine(ITmfTrace trace) {
        List<Path> folders = List.copyOf(members(trace).keySet());
        try (Pipeline pipeline = new Pipeline(folders, Progress.NONE).withSpanFiles(SpanFiles.of(trace))) {
            if (!pipeline.spanFiles().isEmpty()) {
                return Optional.empty();
            } else if (folders.isEmpty()) {
                return Optional.of(trace.getName() + " has no spans, and no LTTng trace. " + LttngCommands.SESSION);
            }
            return pipeline.missing()
                    .map(lack -> SessionFolder.around(folders.get(0))
                            .map(session -> "This is only a part of the recording " + session.folder()
                                    + ". Open that with File > Open Recording... to see its requests.")
                            .orElse(lack));
        } catch (IOException e) {
            return Optional.of(InputException.describe(e));
        }
    }

    /** The LTTng traces in an experiment, by their folders. */
    static Map<Path, ITmfTrace> members(ITmfTrace trace) {
        Map<Path, ITmfTrace> members = new LinkedHashMap<>();
        for (ITmfTrace member : TmfTraceManager.getTraceSet(trace)) {
            if (member.getPath() != null && Pipeline.isTrace(Path.of(member.getPath()))) {
                members.put(Path.of(member.getPath()), member);
            }
        }
        return members;
    }

    /** Null until the analysis has succeeded. */
    public @Nullable Requests result() {
        return result;
    }

    /** Why the last run gave no result; empty before and during a run. */
    public String problem() {
        return problem;
    }

    @Override
    public boolean canExecute(ITmfTrace trace) {
        // An experiment's own analysis covers its members.
        return trace.getParent() == null && missingFrom(trace).isEmpty();
    }

    @Override
    protected boolean executeAnalysis(IProgressMonitor monitor) {
        ITmfTrace trace = getTrace();
        if (trace == null) {
            return false;
        }
        cancelled = false;
        problem = "";
        Map<Path, ITmfTrace> members = members(trace);
        Progress progress = new ProgressBar(monitor, () -> cancelled);
        holdEventRequests(trace, true);
        try (Pipeline pipeline = TraceClocks.pipeline(members, SpanFiles.of(trace), progress)) {
            Analysis analysis = pipeline.withPackages(packages())
                    .withIndex(new IndexFolder(Path.of(TmfTraceManager.getSupplementaryFileDir(trace))))
                    .analysis();
            Summary summary = pipeline.summary(analysis);
            RequestTable table = pipeline.requests(analysis);
            pipeline.saveIndex().ifPresent(Platform.getLog(getClass())::warn);
            // They are no part of the index, which depends on the members alone.
            OmittedInputs.addTo(analysis.counters(), trace);
            result = new Requests(summary, table);
            listeners.forEach(listener -> listener.onComplete(this, requireNonNull(getSegmentStore())));
            TmfTraceManager.getTraceSet(trace).forEach(this::readLastEvent);
        } catch (CancellationException e) {
            problem = "The analysis was cancelled. Close the recording and open it again to run it.";
            return false;
        } catch (IOException e) {
            problem = InputException.describe(e);
        } catch (UncheckedIOException e) {
            problem = InputException.describe(requireNonNull(e.getCause()));
        } catch (OutOfMemoryError e) {
            problem = "The recording does not fit in memory. Raise -Xmx in tracecompass.ini, or record for less long.";
        } catch (RuntimeException e) {
            problem = "Internal error: " + e + ". Please report it, with the workspace's log.";
            throw e;
        } finally {
            holdEventRequests(trace, false);
        }
        return true;
    }

    /** The application's packages, which the system property {@value #PACKAGES} lists with commas. */
    private static List<String> packages() {
        return Stream.of(System.getProperty(PACKAGES, "").split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /**
     * Makes Trace Compass learn where a trace ends. It clips every window to the events that it has read of an
     * experiment's members. Those are few while it indexes them, and stay few if it finds an existing index.
     */
    private void readLastEvent(ITmfTrace member) {
        try {
            ITmfTimestamp end = member.readEnd();
            if (end != null) {
                ITmfContext context = member.seekEvent(end);
                member.getNext(context);
                context.dispose();
            }
        } catch (RuntimeException e) {
            // The trace may have been closed meanwhile.
            if (!cancelled) {
                throw e;
            }
        }
    }

    /**
     * Makes Trace Compass's indexing and its own analyses wait, or lets them go on. They take many times as long as
     * this analysis, and would leave it a small share of the CPUs.
     */
    private static void holdEventRequests(ITmfTrace trace, boolean hold) {
        TmfTraceManager.getTraceSetWithExperiment(trace).forEach(each -> each.notifyPendingRequest(hold));
    }

    @Override
    public @Nullable ISegmentStore<ISegment> getSegmentStore() {
        Requests done = result;
        return done == null ? null : done.store();
    }

    @Override
    public Iterable<ISegmentAspect> getSegmentAspects() {
        return List.copyOf(RequestAspect.ALL);
    }

    @Override
    public void addListener(IAnalysisProgressListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeListener(IAnalysisProgressListener listener) {
        listeners.remove(listener);
    }

    @Override
    protected void canceling() {
        cancelled = true;
    }

    @Override
    public void dispose() {
        super.dispose();
        result = null;
    }

    @Override
    protected String getFullHelpText() {
        return "Tells why each request took the time it did. It needs"
                + " an experiment that holds an LTTng kernel trace and"
                + " a user-space trace with span sync events, both from"
                + " one session. File > Open Recording... makes one.\n\n"
                + LttngCommands.SESSION;
    }

    @Override
    protected String getShortHelpText(ITmfTrace trace) {
        return problem.isEmpty() ? getFullHelpText() : problem;
    }

    @Override
    protected String getTraceCannotExecuteHelpText(ITmfTrace trace) {
        return missingFrom(trace).orElse("The analysis runs on the experiment that holds this trace.");
    }
}

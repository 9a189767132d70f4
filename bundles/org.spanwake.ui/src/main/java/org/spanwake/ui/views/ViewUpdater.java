package org.spanwake.ui.views;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalHandler;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceClosedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceOpenedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceSelectedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfWindowRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Availability;

/**
 * Keeps a view in step with the active recording: waits for its analysis off the UI thread, says why there is no
 * result, and calls the view back on the UI thread whenever the recording, the selection or the time range changes.
 */
public final class ViewUpdater {
    private static final long POLL_MILLIS = 100;
    private static final String NO_TRACE =
            "No recording is open. Use File > Open Recording... on an LTTng session folder.";

    private final NoticeLine notice;
    private final Runnable onChange;
    private final Display display;
    private final AtomicBoolean queued = new AtomicBoolean();
    private final AtomicInteger pending = new AtomicInteger();
    private final AtomicInteger newestTask = new AtomicInteger();
    private volatile @Nullable ITmfTrace trace;
    private volatile @Nullable Requests requests;
    private volatile String message = NO_TRACE;

    ViewUpdater(NoticeLine notice, Runnable onChange) {
        this.notice = notice;
        this.onChange = onChange;
        this.display = notice.content().getDisplay();
        notice.content().addListener(SWT.Dispose, event -> {
            TmfSignalManager.deregister(this);
            trace = null;
        });
        TmfSignalManager.register(this);
        switchTo(TmfTraceManager.getInstance().getActiveTrace());
    }

    public @Nullable ITmfTrace trace() {
        return trace;
    }

    /** Null while there is no result. */
    public @Nullable Requests requests() {
        return requests;
    }

    /** Why there is no result. */
    public String message() {
        return message;
    }

    /** Whether the view has yet to be told of a change, or is waiting for background work. */
    public boolean isBusy() {
        return queued.get() || pending.get() > 0;
    }

    /** Runs an action on the active recording, if its analysis has a result. */
    void with(BiConsumer<ITmfTrace, Requests> action) {
        ITmfTrace activeTrace = trace;
        Requests result = requests;
        if (activeTrace != null && result != null) {
            action.accept(activeTrace, result);
        }
    }

    /** Computes a value off the UI thread, and shows it on the UI thread unless a newer task has been submitted. */
    <T> void inBackground(Supplier<T> compute, Consumer<T> show) {
        int task = newestTask.incrementAndGet();
        Requests subject = requests;
        pending.incrementAndGet();
        Job.createSystem("Updating a Spanwake view", monitor -> {
                    try {
                        runIfNewest(task, subject, compute, show);
                    } finally {
                        pending.decrementAndGet();
                    }
                })
                .schedule();
    }

    /**
     * Runs a task unless it has been superseded. A view's tasks run one at a time, so an older one cannot finish last.
     */
    private <T> void runIfNewest(int task, @Nullable Requests subject, Supplier<T> compute, Consumer<T> show) {
        synchronized (newestTask) {
            if (task == newestTask.get()) {
                T result = compute.get();
                onUiThread(() -> {
                    if (task == newestTask.get() && subject == requests) {
                        show.accept(result);
                    }
                });
            }
        }
    }

    void onUiThread(Runnable action) {
        pending.incrementAndGet();
        if (!display.isDisposed()) {
            display.asyncExec(() -> {
                try {
                    if (!notice.content().isDisposed()) {
                        action.run();
                    }
                } finally {
                    pending.decrementAndGet();
                }
            });
        }
    }

    private synchronized void switchTo(@Nullable ITmfTrace newTrace) {
        trace = newTrace;
        publish(newTrace, new Availability(null, newTrace == null ? NO_TRACE : "", false));
        if (newTrace != null) {
            Job job = Job.createSystem("Waiting for the request analysis", monitor -> {
                Availability availability = trace == newTrace ? Availability.of(newTrace) : null;
                if (availability != null && publish(newTrace, availability) && availability.running()) {
                    Job.getJobManager().currentJob().schedule(POLL_MILLIS);
                }
            });
            job.schedule();
        }
    }

    private synchronized boolean publish(@Nullable ITmfTrace subject, Availability availability) {
        if (trace != subject) {
            return false;
        }
        Requests result = availability.requests();
        requests = result;
        message = availability.message();
        if (subject != null && result != null) {
            FirstZoom.start(subject, result);
        }
        notifyView();
        return true;
    }

    private void notifyView() {
        if (queued.compareAndSet(false, true)) {
            onUiThread(() -> {
                queued.set(false);
                if (requests == null) {
                    notice.show(message);
                }
                onChange.run();
            });
        }
    }

    @TmfSignalHandler
    public void traceOpened(TmfTraceOpenedSignal signal) {
        switchTo(signal.getTrace());
    }

    @TmfSignalHandler
    public void traceSelected(TmfTraceSelectedSignal signal) {
        if (signal.getTrace() != trace) {
            switchTo(signal.getTrace());
        }
    }

    @TmfSignalHandler
    public void traceClosed(TmfTraceClosedSignal signal) {
        if (signal.getTrace() == trace) {
            switchTo(null);
        }
    }

    @TmfSignalHandler
    public void selectionChanged(RequestSelection.Signal signal) {
        notifyView();
    }

    @TmfSignalHandler
    public void windowChanged(TmfWindowRangeUpdatedSignal signal) {
        notifyView();
    }

    @TmfSignalHandler
    public void timeSelected(TmfSelectionRangeUpdatedSignal signal) {
        notifyView();
    }

    static TmfTimeRange window(ITmfTrace trace) {
        return TmfTraceManager.getInstance().getTraceContext(trace).getWindowRange();
    }

    /** The start and the end of the selected time range, which the user may have dragged backwards. */
    public static long[] selectedTimes(ITmfTrace trace) {
        TmfTimeRange range =
                TmfTraceManager.getInstance().getTraceContext(trace).getSelectionRange();
        return LongStream.of(range.getStartTime().toNanos(), range.getEndTime().toNanos())
                .sorted()
                .toArray();
    }
}

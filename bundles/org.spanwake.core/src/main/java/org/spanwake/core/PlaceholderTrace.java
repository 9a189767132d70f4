package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.tracecompass.tmf.core.event.ITmfEvent;
import org.eclipse.tracecompass.tmf.core.event.ITmfEventField;
import org.eclipse.tracecompass.tmf.core.event.TmfEvent;
import org.eclipse.tracecompass.tmf.core.event.TmfEventField;
import org.eclipse.tracecompass.tmf.core.event.TmfEventType;
import org.eclipse.tracecompass.tmf.core.exceptions.TmfTraceException;
import org.eclipse.tracecompass.tmf.core.timestamp.ITmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfContext;
import org.eclipse.tracecompass.tmf.core.trace.TmfContext;
import org.eclipse.tracecompass.tmf.core.trace.TmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TraceValidationStatus;
import org.eclipse.tracecompass.tmf.core.trace.location.ITmfLocation;
import org.eclipse.tracecompass.tmf.core.trace.location.TmfLongLocation;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;

/**
 * The base of the trace types for input that only Spanwake reads. To Trace Compass such a trace has two events, its
 * beginning and its end, which give the views their time axis.
 */
abstract class PlaceholderTrace extends TmfTrace {
    private static final String BUNDLE = "org.spanwake.core";
    private static final List<String> EVENTS = List.of("begins", "ends");

    private final String kind;
    private final long[] times = new long[EVENTS.size()];
    private long position;

    /** The kind names the input in events and messages. */
    PlaceholderTrace(String kind) {
        this.kind = kind;
    }

    /** Whether a file or folder is of this type. */
    abstract boolean accepts(Path path) throws IOException;

    /** Finds the Unix times at which the input begins and ends. */
    abstract LongSummaryStatistics extent(Path path) throws IOException;

    @Override
    public IStatus validate(@Nullable IProject project, String path) {
        try {
            // Report the lowest confidence, so that other trace types win where they can read the input.
            return accepts(Path.of(path))
                    ? new TraceValidationStatus(1, BUNDLE)
                    : new Status(IStatus.ERROR, BUNDLE, path + " is not a " + kind);
        } catch (IOException e) {
            return new Status(IStatus.ERROR, BUNDLE, InputException.describe(e));
        }
    }

    @Override
    public void initTrace(@Nullable IResource resource, String path, Class<? extends ITmfEvent> type)
            throws TmfTraceException {
        super.initTrace(resource, path, type);
        try {
            LongSummaryStatistics extent = extent(Path.of(path));
            times[0] = extent.getCount() == 0 ? 0 : extent.getMin();
            times[1] = extent.getCount() == 0 ? 0 : extent.getMax();
        } catch (IOException e) {
            throw new TmfTraceException(InputException.describe(e), e);
        }
    }

    @Override
    public ITmfTimestamp readEnd() {
        return createTimestamp(times[1]);
    }

    @Override
    public synchronized ITmfLocation getCurrentLocation() {
        return new TmfLongLocation(position);
    }

    @Override
    public double getLocationRatio(ITmfLocation location) {
        return (double) (Long) location.getLocationInfo() / times.length;
    }

    @Override
    public synchronized ITmfContext seekEvent(@Nullable ITmfLocation location) {
        position = location == null ? 0 : (Long) location.getLocationInfo();
        return new TmfContext(new TmfLongLocation(position), position);
    }

    @Override
    public ITmfContext seekEvent(double ratio) {
        return seekEvent(new TmfLongLocation((long) (ratio * times.length)));
    }

    @Override
    public synchronized @Nullable ITmfEvent parseEvent(ITmfContext context) {
        int index = context.getLocation() == null
                ? times.length
                : ((Long) context.getLocation().getLocationInfo()).intValue();
        if (index >= times.length) {
            return null;
        }
        position = index + 1L;
        ITmfEventField content =
                new TmfEventField(ITmfEventField.ROOT_FIELD_ID, "Only Spanwake's views can read this.", null);
        TmfEventType type = new TmfEventType(kind + " " + EVENTS.get(index), null);
        return new TmfEvent(this, index, createTimestamp(times[index]), type, content);
    }
}

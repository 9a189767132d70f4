package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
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
import org.eclipse.tracecompass.tmf.core.trace.ITmfContext;
import org.eclipse.tracecompass.tmf.core.trace.TmfContext;
import org.eclipse.tracecompass.tmf.core.trace.TmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TraceValidationStatus;
import org.eclipse.tracecompass.tmf.core.trace.location.ITmfLocation;
import org.eclipse.tracecompass.tmf.core.trace.location.TmfLongLocation;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * A placeholder that lets a CTF 2 trace be part of an experiment in Trace Compass before 11.3, which cannot open it.
 * Spanwake's analysis reads the folder itself. To Trace Compass the trace has two events: its beginning and its end.
 */
public final class Ctf2Trace extends TmfTrace {
    public static final String TYPE_ID = "org.spanwake.core.ctf2";
    private static final String BUNDLE = "org.spanwake.core";
    private static final List<String> EVENTS = List.of("CTF 2 trace begins", "CTF 2 trace ends");

    private final long[] times = new long[EVENTS.size()];
    private String host = "";
    private long position;

    @Override
    public IStatus validate(@Nullable IProject project, String path) {
        try {
            if (Pipeline.isTrace(Path.of(path))
                    && describe(path)
                            .filter(folder -> folder.formatVersion() == 2)
                            .isPresent()) {
                // Report the lowest confidence, so that Trace Compass's own trace types win where they can read the
                // trace.
                return new TraceValidationStatus(1, BUNDLE);
            }
            return new Status(IStatus.ERROR, BUNDLE, path + " is not a CTF 2 trace");
        } catch (IOException e) {
            return new Status(IStatus.ERROR, BUNDLE, InputException.describe(e));
        }
    }

    @Override
    public void initTrace(@Nullable IResource resource, String path, Class<? extends ITmfEvent> type)
            throws TmfTraceException {
        super.initTrace(resource, path, type);
        try {
            TraceFolder trace = describe(path).orElseThrow(() -> new InputException(path + " is no LTTng trace"));
            LongSummaryStatistics extent = trace.extent().get();
            times[0] = extent.getCount() == 0 ? 0 : extent.getMin();
            times[1] = extent.getCount() == 0 ? 0 : extent.getMax();
            host = trace.clock();
        } catch (IOException e) {
            throw new TmfTraceException(InputException.describe(e), e);
        }
    }

    @Override
    public String getHostId() {
        return host.isEmpty() ? super.getHostId() : host;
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
        ITmfEventField content = new TmfEventField(
                ITmfEventField.ROOT_FIELD_ID,
                "Only Spanwake's views can read this trace; Trace Compass does from 11.3.",
                null);
        return new TmfEvent(
                this, index, createTimestamp(times[index]), new TmfEventType(EVENTS.get(index), null), content);
    }

    private static Optional<TraceFolder> describe(String path) throws IOException {
        try (Pipeline pipeline = new Pipeline(List.of(Path.of(path)), Progress.NONE)) {
            return pipeline.traceFolders().stream().flatMap(List::stream).findFirst();
        }
    }
}

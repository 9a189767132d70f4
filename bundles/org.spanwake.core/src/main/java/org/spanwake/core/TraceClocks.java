package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.pipeline.GivenClocks;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Relates the engine's hosts and times to Trace Compass's traces and their timestamp transforms. */
public final class TraceClocks {
    private TraceClocks() {}

    /** The traces of an experiment that were recorded on a host. This reads their metadata. */
    public static List<ITmfTrace> tracesOf(ITmfTrace experiment, Host host) throws IOException {
        Map<Path, ITmfTrace> members = RequestAnalysisModule.members(experiment);
        try (Pipeline pipeline = new Pipeline(List.copyOf(members.keySet()), Progress.NONE)) {
            return pipeline.traceFolders().get(host.index()).stream()
                    .map(TraceFolder::path)
                    .filter(members::containsKey)
                    .map(members::get)
                    .toList();
        }
    }

    /** Undoes the correction of a host's clock, which gives the time that Trace Compass's own views show. */
    public static long asRecorded(Requests requests, Host host, long time) {
        ClockCorrection clock = requests.analysis().clocks().get(host.index());
        long shifted = time - clock.offset();
        return shifted - Math.round((shifted - clock.origin()) * clock.drift() / (1 + clock.drift()));
    }

    /** A pipeline over an experiment's traces and some span files, on the clocks that Trace Compass shows. */
    static Pipeline pipeline(Map<Path, ITmfTrace> members, List<Path> spanFiles, Progress progress) throws IOException {
        Pipeline pipeline = new Pipeline(List.copyOf(members.keySet()), progress).withSpanFiles(spanFiles);
        Map<Path, LongUnaryOperator> transforms = new HashMap<>();
        boolean chosenByUser = false;
        for (List<TraceFolder> host : pipeline.traceFolders()) {
            TraceFolder first = host.get(0);
            ITmfTrace member = members.get(first.path());
            if (member != null) {
                LongUnaryOperator transform = member.getTimestampTransform()::transform;
                transforms.put(first.path(), transform);
                chosenByUser |= !isOffset(transform, first, 0) && !isOffset(transform, first, automaticShift(host));
            }
        }
        return pipeline.withClocks(new GivenClocks(transforms, chosenByUser));
    }

    /**
     * The shift that Trace Compass applies to a host's first trace by itself: it moves all traces of one host to the
     * mean of the clock offsets that they state.
     */
    private static long automaticShift(List<TraceFolder> host) {
        return host.stream()
                        .mapToLong(folder -> folder.clockOffset() - host.get(0).clockOffset())
                        .sum()
                / host.size();
    }

    private static boolean isOffset(LongUnaryOperator transform, TraceFolder folder, long shift) {
        return LongStream.of(folder.clockOffset(), folder.clockOffset() + TimeUnit.DAYS.toNanos(1))
                .allMatch(time -> Math.abs(transform.applyAsLong(time) - time - shift) <= 1);
    }
}

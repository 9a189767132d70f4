package org.spanwake.core;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.Recording;

/** Reads the timestamp transforms that Trace Compass has for an experiment's traces. */
final class TraceClocks {
    private TraceClocks() {}

    static GivenClocks of(Recording recording, Map<Path, ITmfTrace> members) {
        Map<Path, LongUnaryOperator> transforms = new HashMap<>();
        boolean chosenByUser = false;
        for (HostTraces host : recording.hosts()) {
            Path folder = host.first().folders().get(0);
            ITmfTrace member = members.get(folder);
            if (member != null) {
                LongUnaryOperator transform = member.getTimestampTransform()::transform;
                transforms.put(folder, transform);
                chosenByUser |= !isOffset(transform, host, 0) && !isOffset(transform, host, automaticShift(host));
            }
        }
        return new GivenClocks(transforms, chosenByUser);
    }

    /** Unasked, Trace Compass moves the traces of one host to the mean of the clock offsets that they state. */
    private static long automaticShift(HostTraces host) {
        LongSummaryStatistics differences = host.traces()
                .flatMap(trace ->
                        trace.folders().stream().map(folder -> trace.metadata().clock()))
                .mapToLong(clock -> clock.offsetNanos() - host.clockOffset())
                .summaryStatistics();
        return differences.getSum() / differences.getCount();
    }

    private static boolean isOffset(LongUnaryOperator transform, HostTraces host, long shift) {
        return LongStream.of(host.clockOffset(), host.clockOffset() + TimeUnit.DAYS.toNanos(1))
                .allMatch(time -> Math.abs(transform.applyAsLong(time) - time - shift) <= 1);
    }
}

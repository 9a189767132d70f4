package org.spanwake.engine.internal.sync;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;

/** Runs the pass over a host's user-space traces. */
public final class SyncReader {
    private SyncReader() {}

    /** Whether a trace declares events of a dialect. */
    public static boolean hasSyncEvents(CtfTrace trace) {
        return syncEvents(trace).findAny().isPresent();
    }

    /** Whether it declares BlkKin's events, which are usually recorded with no kernel trace. */
    public static boolean hasBlkKinEvents(CtfTrace trace) {
        return syncEvents(trace).anyMatch(BlkKinDialect::isBlkKin);
    }

    /** Whether all its sync events carry a {@code vtid}. */
    public static boolean hasThreadContext(CtfTrace trace) {
        return syncEvents(trace).allMatch(SyncEvent::hasThreadContext);
    }

    private static Stream<EventClass> syncEvents(CtfTrace trace) {
        return trace.metadata().events().stream()
                .filter(type -> Dialect.ALL.stream().anyMatch(d -> d.reads(type)));
    }

    /** Adds a host's spans to {@code spans}. See {@link EventReader} for {@code timeBase} and {@code progress}. */
    public static Ownership read(
            int host,
            List<CtfTrace> traces,
            KernelHistory kernel,
            LongUnaryOperator timeBase,
            Spans spans,
            Counters counters,
            LongConsumer progress)
            throws IOException {
        SpanCollector collector = new SpanCollector(spans, host, kernel, counters);
        Selection selection = new Selection();
        List<CtfTrace> relevant = new ArrayList<>();
        for (CtfTrace trace : traces) {
            if (!hasSyncEvents(trace)) {
                counters.raise(Counter.IGNORED_TRACES, trace.folders().get(0) + ": no sync events");
                continue;
            }
            relevant.add(trace);
            trace.missingFiles().forEach(file -> counters.raise(Counter.MISSING_STREAMS, file + ": this file is gone"));
            for (EventClass type : trace.metadata().events()) {
                for (Dialect dialect : Dialect.ALL) {
                    if (dialect.reads(type)) {
                        dialect.bind(trace, type, selection, collector);
                    }
                }
            }
        }
        new EventReader(relevant, timeBase, selection, collector::gap, progress).readAll();
        return collector.finish(() -> progress.accept(0));
    }
}

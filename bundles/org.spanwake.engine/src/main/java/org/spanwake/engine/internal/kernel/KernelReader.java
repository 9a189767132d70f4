package org.spanwake.engine.internal.kernel;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Gap;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Need;

/** Runs the pass over a kernel trace. */
public final class KernelReader {
    private KernelReader() {}

    /** Reads a trace. See {@link EventReader} for {@code timeBase} and {@code progress}. */
    public static KernelHistory read(CtfTrace trace, LongUnaryOperator timeBase, LongConsumer progress)
            throws IOException {
        return read(trace, timeBase, progress, new int[0]);
    }

    private static KernelHistory read(
            CtfTrace trace, LongUnaryOperator timeBase, LongConsumer progress, int[] missingCpus) throws IOException {
        KernelHistory history = new KernelHistory(Need.metBy(trace));

        Threads threads = new Threads(history.threads);
        Scheduler scheduler = new Scheduler(history, threads);
        EventBinder events = new EventBinder(trace, history, scheduler);
        new SchedulerEvents(history, threads, scheduler, trace.metadata()).bind(events);
        new InterruptEvents(history, scheduler).bind(events);
        new DeviceEvents(history).bind(events);
        new CallEvents(history).bind(events);
        MemoryEvents.bind(events);
        for (int cpu : missingCpus) {
            history.counters()
                    .raise(
                            Counter.MISSING_STREAMS,
                            trace.folders().get(0) + ": threads ran on CPU " + cpu + ", but no file has its events");
            scheduler.gap(history.cpu(cpu), Long.MIN_VALUE + 1, Long.MAX_VALUE, Unknown.LOST_EVENTS);
        }
        Consumer<Gap> gaps = gap -> {
            history.counters().raise(gap);
            if (gap.kind() != Gap.Kind.CLOCK_STEPPED_BACK) {
                scheduler.gap(history.cpu(Math.max(0, gap.cpu())), gap.from(), gap.to(), reason(gap));
            }
        };
        new EventReader(List.of(trace), timeBase, events.selection(), gaps, progress).readAll();
        scheduler.finish();
        // Only the other CPUs' events tell that a stream is missing, and then all that was concluded from them is in
        // doubt.
        int[] missing = missingCpus.length > 0
                ? new int[0]
                : scheduler.busyCpus().filter(cpu -> !trace.hasCpu(cpu)).toArray();
        return missing.length == 0 ? history : read(trace, timeBase, progress, missing);
    }

    private static Unknown reason(Gap gap) {
        if (gap.kind() != Gap.Kind.OUTSIDE) {
            return Unknown.LOST_EVENTS;
        }
        return gap.from() == Long.MIN_VALUE ? Unknown.BEFORE_TRACE : Unknown.AFTER_TRACE;
    }
}

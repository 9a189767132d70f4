package org.spanwake.engine.internal.kernel;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Gap;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Need;

/** Runs the pass over a kernel trace. */
public final class KernelReader {
    private KernelReader() {}

    /**
     * Reads a trace. See {@link EventReader} for {@code timeBase} and {@code progress}.
     *
     * @param receivedElsewhere the flows that other traced hosts receive
     */
    public static KernelHistory read(
            CtfTrace trace, LongUnaryOperator timeBase, Set<Flow> receivedElsewhere, LongConsumer progress)
            throws IOException {
        return read(trace, timeBase, receivedElsewhere, progress, new int[0]);
    }

    private static KernelHistory read(
            CtfTrace trace,
            LongUnaryOperator timeBase,
            Set<Flow> receivedElsewhere,
            LongConsumer progress,
            int[] missingCpus)
            throws IOException {
        KernelHistory history = new KernelHistory(Need.metBy(trace));
        history.packets().expect(receivedElsewhere);
        Threads threads = new Threads(history.threads);
        Scheduler scheduler = new Scheduler(history, threads);
        EventBinder events = new EventBinder(trace, history, scheduler);
        new SchedulerEvents(history, threads, scheduler, trace.metadata()).bind(events);
        new InterruptEvents(history, scheduler).bind(events);
        new DeviceEvents(history).bind(events);
        new CallEvents(history).bind(events);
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
        return missing.length == 0 ? history : read(trace, timeBase, receivedElsewhere, progress, missing);
    }

    private static Unknown reason(Gap gap) {
        if (gap.kind() != Gap.Kind.OUTSIDE) {
            return Unknown.LOST_EVENTS;
        }
        return gap.from() == Long.MIN_VALUE ? Unknown.BEFORE_TRACE : Unknown.AFTER_TRACE;
    }

    /** The flows that reach a host from outside it. Reads no other event. */
    public static Set<Flow> receivedFlows(CtfTrace trace, LongConsumer progress) throws IOException {
        Interner<Flow> flows = new Interner<>();
        PacketHeader header = new PacketHeader(flows);
        KernelHistory unused = new KernelHistory(Set.of());
        EventBinder events = new EventBinder(trace, unused, new Scheduler(unused, new Threads(unused.threads)));
        for (String name : DeviceEvents.RECEIVE) {
            events.always(name, (event, cpu) -> header.read(event), PacketHeader.fields());
        }
        new EventReader(List.of(trace), LongUnaryOperator.identity(), events.selection(), gap -> {}, progress)
                .readAll();
        return flows.values().stream().filter(flow -> !flow.isLoopback()).collect(Collectors.toSet());
    }
}

package org.spanwake.engine.internal.source;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.Tracer;

/** The traces that one session recorded on one host. Each read hands their events to a sink in order of time. */
public interface TraceSource {
    /** What a source may contain. Its metadata tells, so no event has to be read. */
    enum Content {
        KERNEL_TRACE,
        USER_TRACE,
        SPANS,
        /** Spans of a kind that is usually recorded with no kernel trace. */
        STANDALONE_SPANS,
        /** Every span event names its thread. */
        SPAN_THREAD_IDS,
        SYSCALLS,
        /** The call {@code close}, without which a descriptor may have been reused unseen. */
        CLOSE_SYSCALLS,
        /** Kernel events name their thread, so it is known even without context switches. */
        KERNEL_THREAD_IDS
    }

    /**
     * The clock, progress callback and counters for one read of a source.
     *
     * @param clock turns the host's Unix time into that of the analysis. Any thread may call it
     * @param progress is told of bytes as they are read, and may stop the read by throwing
     * @param counters counts what was lost, skipped or repaired
     */
    record Pass(LongUnaryOperator clock, LongConsumer progress, Counters counters) {}

    String hostName();

    /** The trace folders, starting with the kernel's. All times are read on the clock of the first folder. */
    List<TraceFolder> folders();

    /** How near its traces lie to a file. A runtime's own trace belongs to the nearest host. */
    default int nearness(Path file) {
        return folders().stream()
                .mapToInt(folder -> folder.sharedDepth(file))
                .max()
                .orElse(-1);
    }

    /** What recorded the kernel trace, or the spans if there is none. */
    Tracer tracer();

    boolean has(Content content);

    Set<Capability> capabilities();

    /** The size of the kernel trace, or of the other traces. */
    long bytes(boolean kernel);

    /** Whether the kernel trace has the events of a CPU. */
    boolean hasCpu(int cpu);

    /** Whether there is any event about a span. This reads only as far as the first. */
    boolean hasSpanEvent() throws IOException;

    void readKernel(KernelSink sink, Pass pass) throws IOException;

    void readSpans(SpanSink sink, Pass pass) throws IOException;

    void readSyscalls(SyscallSink sink, SyscallSink.Scope scope, Pass pass) throws IOException;
}

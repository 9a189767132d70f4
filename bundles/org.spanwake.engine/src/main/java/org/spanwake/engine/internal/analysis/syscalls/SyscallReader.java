package org.spanwake.engine.internal.analysis.syscalls;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallFlag;
import org.spanwake.engine.internal.source.SyscallSink;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.track.syscalls.SyscallTracker;

/** Reads the system calls of an analysed recording. They are not kept, so each use reads the kernel traces again. */
public final class SyscallReader {
    private final List<TraceSource> sources;
    private final List<LongUnaryOperator> clocks;
    private final Analysis analysis;
    private final List<String> warnings = new ArrayList<>();

    /** Takes the sources that the analysis was made from, and for each the clock that it was read on. */
    public SyscallReader(List<TraceSource> sources, List<LongUnaryOperator> clocks, Analysis analysis) {
        this.sources = sources;
        this.clocks = clocks;
        this.analysis = analysis;
    }

    public Analysis analysis() {
        return analysis;
    }

    /** The Unix times at which the kernel traces begin and end. */
    public LongSummaryStatistics extent() throws IOException {
        LongSummaryStatistics times = new LongSummaryStatistics();
        for (int host = 0; host < sources.size(); host++) {
            KernelHistory kernel = analysis.graph().hosts().get(host).kernel();
            TraceFolder folder = sources.get(host).folders().get(0);
            if (kernel.has(Capability.SWITCHES) && kernel.end() > kernel.start()) {
                LongStream.of(kernel.start(), kernel.end()).forEach(times);
            } else if (folder.isKernel()) {
                LongSummaryStatistics own = folder.extent().get();
                if (own.getCount() > 0) {
                    LongStream.of(own.getMin(), own.getMax())
                            .map(clocks.get(host))
                            .forEach(times);
                }
            }
        }
        return times.getCount() > 0 ? times : LongStream.of(0).summaryStatistics();
    }

    /** Passes the wanted calls to a handler, host by host, in the order in which they end. */
    public void read(Predicate<Syscall> wanted, IOConsumer<Syscall> handler, Progress progress) throws IOException {
        read(SyscallSink.Scope.CALLS, wanted, handler, progress);
    }

    void read(SyscallSink.Scope scope, Predicate<Syscall> wanted, IOConsumer<Syscall> handler, Progress progress)
            throws IOException {
        warnings.clear();
        Map<SyscallFlag, Long> flagged = new EnumMap<>(SyscallFlag.class);
        Consumer<Syscall> counting = call -> {
            if (!call.flags.isEmpty()) {
                call.flags.forEach(flag -> flagged.merge(flag, 1L, Long::sum));
            }
            if (wanted.test(call)) {
                Uncheck.accept(handler, call);
            }
        };
        try {
            for (int host = 0; host < sources.size(); host++) {
                readHost(analysis.graph().hosts().get(host), scope, counting, progress);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        // Every recording cuts off the calls of its sleeping threads, which is worth no warning.
        flagged.keySet().retainAll(Set.of(SyscallFlag.LOST_EVENTS, SyscallFlag.FILE_UNCERTAIN));
        flagged.forEach((flag, count) -> warnings.add(
                Words.id(flag) + " = " + Words.number(count) + ": system calls that " + flag.description()));
    }

    private void readHost(Host host, SyscallSink.Scope scope, Consumer<Syscall> handler, Progress progress)
            throws IOException {
        TraceSource source = sources.get(host.index());
        if (!source.has(TraceSource.Content.SYSCALLS)) {
            warnings.add(host.name() + " did not record system calls");
            return;
        } else if (!host.kernel().hasStateDump()) {
            warnings.add(host.name() + " has no state dump, so files opened before the recording are unresolved");
        }
        // The counters are thrown away, because the analysis has counted the losses already.
        Function<String, TraceSource.Pass> passes = stage -> new TraceSource.Pass(
                clocks.get(host.index()), progress.counting(stage, source.bytes(true)), new Counters());
        long leftOut = SyscallTracker.read(source, host, scope, passes, handler);
        if (leftOut > 0) {
            warnings.add(
                    host.name() + ": " + Words.count(leftOut, "system call event") + " left out, with no known thread"
                            + (source.tracer() == Tracer.LTTNG
                                    ? "; '" + LttngCommands.KERNEL_CONTEXTS + "' prevents that"
                                    : ""));
        }
    }

    /** What was missing or uncertain in the last {@link #read}. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** Those warnings after the analysis's. With no spans, it leaves out those about events that only paths need. */
    public List<String> allWarnings() {
        List<String> own = analysis.spans().size() > 0
                ? analysis.warnings()
                : analysis.counters().lines();
        return Stream.concat(own.stream(), warnings.stream()).toList();
    }
}

package org.spanwake.engine.internal.calls;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.hosts.ClockCorrection;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.CallEffect;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.HowToRecord;
import org.spanwake.engine.internal.recording.Need;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.text.Words;

/** The system calls of an analysed recording. They are not kept: each use reads the kernel traces again. */
public final class Calls {
    private static final String CONTEXTS = "lttng add-context -k -t tid -t pid -t procname";

    private final Recording recording;
    private final Analysis analysis;
    private final GivenClocks givenClocks;
    private final List<String> warnings = new ArrayList<>();

    /**
     * Takes the recording and the clocks from which the analysis was made.
     *
     * @throws RecordingException if no host recorded calls
     */
    public Calls(Recording recording, Analysis analysis, GivenClocks givenClocks) throws RecordingException {
        require(recording);
        this.recording = recording;
        this.analysis = analysis;
        this.givenClocks = givenClocks;
    }

    /** Refuses, by its metadata alone, a recording that has no calls or cannot tell whose they are. */
    public static void require(Recording recording) throws RecordingException {
        List<CtfTrace> kernels = recording.hosts().stream()
                .flatMap(host -> Stream.ofNullable(host.kernel()))
                .filter(Calls::hasCalls)
                .toList();
        if (kernels.isEmpty()) {
            throw new RecordingException(recording.label() + ": there is no kernel trace with system calls in it."
                    + " Give the whole session folder, or record them, as root:"
                    + HowToRecord.block(HowToRecord.KERNEL));
        } else if (kernels.stream().noneMatch(Calls::hasThreads)) {
            throw new RecordingException(recording.label() + ": nothing says which thread made a system call."
                    + " Record with one of:" + HowToRecord.block(List.of(Need.SWITCHES.command(), CONTEXTS)));
        }
    }

    private static boolean hasCalls(CtfTrace kernel) {
        Set<String> names = CallReader.names(kernel);
        return names.stream().anyMatch(name -> CallEffect.entered(name) != null)
                && names.stream().anyMatch(name -> CallEffect.left(name) != null);
    }

    private static boolean hasThreads(CtfTrace kernel) {
        return Need.metBy(kernel).contains(Need.SWITCHES)
                || kernel.metadata().events().stream().anyMatch(Field.integer(EventClass.CONTEXT + "tid")::isIn);
    }

    public Analysis analysis() {
        return analysis;
    }

    /** The Unix times at which the kernel traces begin and end. */
    public LongSummaryStatistics extent() throws IOException {
        LongSummaryStatistics times = new LongSummaryStatistics();
        for (int i = 0; i < recording.hosts().size(); i++) {
            HostTraces traces = recording.hosts().get(i);
            CtfTrace trace = traces.kernel();
            KernelHistory kernel = analysis.graph().hosts().get(i).kernel();
            if (trace != null && kernel.has(Need.SWITCHES) && kernel.end() > kernel.start()) {
                times.accept(kernel.start());
                times.accept(kernel.end());
            } else if (trace != null && trace.extent().getCount() > 0) {
                times.accept(timeBase(i).applyAsLong(trace.extent().getMin() - traces.clockOffset()));
                times.accept(timeBase(i).applyAsLong(trace.extent().getMax() - traces.clockOffset()));
            }
        }
        return times.getCount() > 0 ? times : LongStream.of(0).summaryStatistics();
    }

    private LongUnaryOperator timeBase(int host) {
        HostTraces traces = recording.hosts().get(host);
        long offset = traces.clockOffset();
        LongUnaryOperator given = givenClocks.of(traces);
        ClockCorrection correction = analysis.clocks().get(host);
        return sinceZero -> correction.apply(given.applyAsLong(sinceZero + offset));
    }

    /**
     * Hands on every call: host by host, in the order in which they end. The handler may throw UncheckedIOException.
     */
    public void read(Consumer<Call> handler, Progress progress) throws IOException {
        read(handler, false, progress);
    }

    void read(Consumer<Call> handler, boolean inside, Progress progress) throws IOException {
        warnings.clear();
        long[] flawed = new long[Flaw.values().length];
        Consumer<Call> counting = call -> {
            if (!call.flaws().isEmpty()) {
                call.flaws().forEach(flaw -> flawed[flaw.ordinal()]++);
            }
            handler.accept(call);
        };
        try {
            for (int host = 0; host < recording.hosts().size(); host++) {
                readHost(host, counting, inside, progress);
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        // Every recording cuts off the calls of its sleeping threads, which is worth no warning.
        for (Flaw flaw : List.of(Flaw.LOST_EVENTS, Flaw.FILE_UNCERTAIN)) {
            if (flawed[flaw.ordinal()] > 0) {
                warnings.add(Words.id(flaw) + " = " + Words.number(flawed[flaw.ordinal()]) + ": system calls that "
                        + flaw.description());
            }
        }
    }

    private void readHost(int index, Consumer<Call> handler, boolean inside, Progress progress) throws IOException {
        CtfTrace trace = recording.hosts().get(index).kernel();
        Host host = analysis.graph().hosts().get(index);
        if (trace == null || !hasCalls(trace)) {
            warnings.add(host.name() + " did not record system calls");
            return;
        }
        Processes processes = new Processes();
        if (host.kernel().hasStateDump()) {
            // The dump takes a while, and in a snapshot comes last, but it also names the files of the calls before it.
            new CallReader(trace, host, processes, false, call -> {})
                    .readDump(timeBase(index), progress.counting("Finding open files", trace.bytes()));
        } else {
            warnings.add(host.name() + " has no state dump, so files opened before the recording are unresolved");
        }
        long threadless = new CallReader(trace, host, processes.rewound(), inside, handler)
                .readAll(
                        timeBase(index), host.kernel().end(), progress.counting("Reading system calls", trace.bytes()));
        if (threadless > 0) {
            warnings.add(host.name() + ": " + Words.count(threadless, "system call event")
                    + " left out, with no known thread; '" + CONTEXTS + "' prevents that");
        }
    }

    /** What limits the calls that were last read. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** The analysis's warnings too. Without spans, the lack of events that only paths need is no concern. */
    public List<String> allWarnings() {
        List<String> own = analysis.spans().size() > 0
                ? analysis.warnings()
                : analysis.counters().lines();
        return Stream.concat(own.stream(), warnings.stream()).toList();
    }
}

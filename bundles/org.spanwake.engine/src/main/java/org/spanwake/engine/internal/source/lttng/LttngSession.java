package org.spanwake.engine.internal.source.lttng;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Gap;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.engine.internal.ftrace.FtraceConverter;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.Pause;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.source.GapSink;
import org.spanwake.engine.internal.source.KernelSink;
import org.spanwake.engine.internal.source.SpanSink;
import org.spanwake.engine.internal.source.SyscallSink;
import org.spanwake.engine.internal.source.TraceSource;

/** The traces of one LTTng session on one host. The kernel trace is null where only user space was traced. */
record LttngSession(String hostName, @Nullable CtfTrace kernel, List<CtfTrace> user) implements TraceSource {
    private Stream<CtfTrace> traces() {
        return Stream.concat(Stream.ofNullable(kernel), user.stream());
    }

    /**
     * The trace whose clock offset is used for all of the session's traces. They read the same clock, but each tracer
     * measures its own offset from Unix time, and the offsets differ by enough to put events out of order.
     */
    CtfTrace first() {
        return traces().findFirst().orElseThrow();
    }

    @Override
    public List<TraceFolder> folders() {
        return traces().flatMap(trace -> trace.folders().stream().map(folder -> describe(trace, folder)))
                .toList();
    }

    private TraceFolder describe(CtfTrace trace, Path folder) {
        Clock clock = trace.metadata().clock();
        int version = trace.metadata().majorVersion();
        return new TraceFolder(folder, trace == kernel, version, clock.identity(), clock.offsetNanos(), trace::extent);
    }

    @Override
    public Tracer tracer() {
        return Tracer.withId(first().metadata().env(FtraceConverter.TRACER));
    }

    @Override
    public boolean has(Content content) {
        Stream<EventClass> spanEvents = user.stream().flatMap(SpanEvents::in);
        return switch (content) {
            case KERNEL_TRACE -> kernel != null;
            case USER_TRACE -> !user.isEmpty();
            case SPANS -> spanEvents.findAny().isPresent();
            case STANDALONE_SPANS -> spanEvents.anyMatch(new BlkKinDialect()::reads);
            case SPAN_THREAD_IDS -> spanEvents.allMatch(SpanEvents.VTID::isIn);
            case SYSCALLS ->
                SyscallEvents.areIn(kernelEvents().map(EventClass::name).toList());
            case CLOSE_SYSCALLS -> kernelEvents().anyMatch(type -> "close".equals(SyscallEvents.entered(type.name())));
            case KERNEL_THREAD_IDS -> kernelEvents().anyMatch(Field.integer(EventClass.CONTEXT + "tid")::isIn);
        };
    }

    private Stream<EventClass> kernelEvents() {
        return kernel == null ? Stream.of() : kernel.metadata().events().stream();
    }

    /** Goes by the metadata, where LTTng declares every enabled kernel event, whether or not it ever fires. */
    @Override
    public Set<Capability> capabilities() {
        Set<String> declared = kernelEvents().map(EventClass::name).collect(Collectors.toCollection(HashSet::new));
        if (isConverted()) {
            // Softirqs are recorded together with device interrupts, of which a short trace may have none.
            declared.addAll(List.of("irq_handler_entry", "irq_handler_exit"));
        }
        Set<Capability> available = EnumSet.allOf(Capability.class);
        available.removeIf(capability -> !Stream.of(eventsFor(capability).split(" "))
                .allMatch(names -> Stream.of(names.split("\\|")).anyMatch(declared::contains)));
        return available;
    }

    /**
     * Whether another tool has rewritten the kernel trace. babeltrace2 declares only the events that occur, and leaves
     * out the variant that LTTng's event headers have.
     */
    private boolean isConverted() {
        return kernel != null
                && !kernel.metadata().env("tracer_major").isEmpty()
                && kernel.metadata().streams().stream()
                        .flatMap(stream -> stream.eventHeader().members().stream())
                        .noneMatch(member -> member.type() instanceof FieldClass.Variant);
    }

    /** The events that a capability needs. Bars separate the names that tracer versions give to the same event. */
    private static String eventsFor(Capability capability) {
        return switch (capability) {
            case SWITCHES -> "sched_switch";
            case WAKE_UPS -> "sched_waking sched_wakeup";
            case INTERRUPTS ->
                "irq_handler_entry irq_handler_exit irq_softirq_entry|softirq_entry irq_softirq_exit|softirq_exit";
            case TIMERS ->
                "timer_hrtimer_expire_entry|hrtimer_expire_entry timer_hrtimer_expire_exit|hrtimer_expire_exit";
            case FUTEXES -> "syscall_entry_futex syscall_exit_futex";
            case SYSTEM_CALLS -> "syscall_entry_read syscall_exit_read syscall_entry_write";
            case MIGRATIONS -> "sched_migrate_task";
            case PROCESSES -> "sched_process_fork";
            case STATE_DUMP -> "lttng_statedump_process_state";
            case DISKS -> "block_rq_issue block_rq_complete";
            case PACKETS -> "net_dev_queue net_if_receive_skb|netif_receive_skb";
        };
    }

    @Override
    public long bytes(boolean ofKernel) {
        return traces().filter(trace -> (trace == kernel) == ofKernel)
                .mapToLong(CtfTrace::bytes)
                .sum();
    }

    @Override
    public boolean hasCpu(int cpu) {
        return kernel != null && kernel.hasCpu(cpu);
    }

    @Override
    public boolean hasSpanEvent() throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        Selection selection = new Selection();
        for (CtfTrace trace : user) {
            for (EventClass type : SpanEvents.in(trace).toList()) {
                selection.add(trace, type, event -> found.set(true));
            }
        }
        EventReader reader = new EventReader(user, time -> time, selection, gap -> {}, bytes -> {});
        for (boolean more = true; more && !found.get(); ) {
            more = reader.step();
        }
        return found.get();
    }

    @Override
    public void readKernel(KernelSink sink, Pass pass) throws IOException {
        EventBinder events = new EventBinder(requireNonNull(kernel), sink);
        new SchedulerEvents(events, sink).bind(kernel.metadata());
        new InterruptEvents(events, sink).bind();
        new DeviceEvents(events, sink).bind();
        new SyscallEvents(events.names(), false).bind(events, sink::syscallEntered, sink::syscallLeft);
        EventReader reader = reader(List.of(kernel), events.selection, sink, pass);
        for (Pause pause : pauses(List.of(kernel), pass)) {
            pass.counters().raise(Counter.RECORDER_PAUSES);
            reader.readUntil(pause.from());
            kernel.cpus()
                    .forEach(cpu -> sink.gap(Math.max(0, cpu), pause.from(), pause.to(), UnknownReason.LOST_EVENTS));
        }
        reader.readAll();
    }

    @Override
    public void readSpans(SpanSink sink, Pass pass) throws IOException {
        Selection selection = new Selection();
        List<CtfTrace> relevant = new ArrayList<>();
        for (CtfTrace trace : user) {
            if (SpanEvents.in(trace).findAny().isEmpty()) {
                pass.counters().raise(Counter.IGNORED_TRACES, trace.folders().get(0) + ": no sync events");
                continue;
            }
            relevant.add(trace);

            new SpanEvents(trace, selection, sink, pass.counters()).bind();
        }
        EventReader reader = reader(relevant, selection, sink, pass);
        for (Pause pause : pauses(relevant, pass)) {
            // Tracing stops some time into a pause, and a span that was attached until then must not outlast it.
            reader.readUntil(pause.to());
            sink.gap(0, pause.from(), pause.to(), UnknownReason.LOST_EVENTS);
        }
        reader.readAll();
    }

    @Override
    public void readSyscalls(SyscallSink sink, SyscallSink.Scope scope, Pass pass) throws IOException {
        SyscallPass events =
                new SyscallPass(requireNonNull(kernel), sink, scope == SyscallSink.Scope.CALLS_AND_TRACEPOINTS);
        EventReader reader = reader(List.of(kernel), events.selection(), (cpu, from, to, reason) -> {}, pass);
        if (scope != SyscallSink.Scope.UNTIL_FIRST_STATE_DUMP_ENDS) {
            reader.readAll();
        }
        for (boolean more = true; more && !events.hasDumpEnded(); ) {
            more = reader.step();
        }
    }

    private EventReader reader(List<CtfTrace> traces, Selection selection, GapSink sink, Pass pass) throws IOException {
        Consumer<Gap> onGap = gap -> reportGap(gap, sink, pass.counters());
        return new EventReader(traces, toAnalysisTime(pass), selection, onGap, pass.progress());
    }

    private LongUnaryOperator toAnalysisTime(Pass pass) {
        long offset = first().metadata().clock().offsetNanos();
        LongUnaryOperator clock = pass.clock();
        return sinceZero -> clock.applyAsLong(sinceZero + offset);
    }

    /** The pauses that some traces reach back over, in order, and on the clock of the analysis. */
    private List<Pause> pauses(List<CtfTrace> traces, Pass pass) throws IOException {
        Set<Pause> pauses = new TreeSet<>(Comparator.comparingLong(Pause::from).thenComparingLong(Pause::to));
        for (CtfTrace trace : traces) {
            for (Path folder : trace.folders()) {
                pauses.addAll(Pause.read(folder));
            }
        }
        long start = pauses.isEmpty() ? 0 : startOf(traces);
        LongUnaryOperator clock = toAnalysisTime(pass);
        return pauses.stream()
                .filter(pause -> pause.to() > start)
                .map(pause -> new Pause(clock.applyAsLong(pause.from()), clock.applyAsLong(pause.to())))
                .toList();
    }

    /** On the monotonic clock. */
    private static long startOf(List<CtfTrace> traces) throws IOException {
        long start = Long.MAX_VALUE;
        for (CtfTrace trace : traces) {
            LongSummaryStatistics extent = trace.extent();
            if (extent.getCount() > 0) {
                start = Math.min(
                        start, extent.getMin() - trace.metadata().clock().offsetNanos());
            }
        }
        return start;
    }

    private static void reportGap(Gap gap, GapSink sink, Counters counters) {
        UnknownReason reason = UnknownReason.LOST_EVENTS;
        switch (gap.kind()) {
            case DISCARDED_EVENTS -> counters.raise(Counter.DISCARDED_EVENTS, gap.count());
            case MISSING_PACKETS -> counters.raise(Counter.MISSING_PACKETS, gap.count());
            case DAMAGED -> counters.raise(Counter.DAMAGED_PACKETS, gap.note());
            case CLOCK_STEPPED_BACK -> counters.raise(Counter.CLOCK_STEPPED_BACK);
            case OUTSIDE ->
                reason = gap.from() == Long.MIN_VALUE ? UnknownReason.BEFORE_TRACE : UnknownReason.AFTER_TRACE;
        }
        if (reason == UnknownReason.BEFORE_TRACE && gap.count() == 0) {
            sink.began(Math.max(0, gap.cpu()), gap.to());
        } else if (gap.kind() != Gap.Kind.CLOCK_STEPPED_BACK) {
            sink.gap(Math.max(0, gap.cpu()), gap.from(), gap.to(), reason);
        }
    }
}

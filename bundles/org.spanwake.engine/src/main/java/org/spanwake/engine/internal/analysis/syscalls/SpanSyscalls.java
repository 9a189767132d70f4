package org.spanwake.engine.internal.analysis.syscalls;

import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import org.spanwake.engine.internal.source.SyscallSink;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.TextColumn;

/** Stores the system calls of each span, in columns that move to temporary files when the heap is short. */
public final class SpanSyscalls implements Consumer<Syscall> {
    /** A call that was kept. Its result is null where it has none. */
    public record Stored(
            long start,
            long end,
            String name,
            SyscallCategory category,
            String arguments,
            @Nullable Long result,
            String outcome,
            String errno,
            String file,
            String quality,
            CallingThread caller,
            List<Syscall.Tracepoint> tracepoints,
            int tracepointsLeftOut) {}

    /** The properties that many calls have in common, which are stored once. */
    private record Kind(
            String name,
            SyscallCategory category,
            String errno,
            String quality,
            int thread,
            boolean hasResult,
            int tracepointsLeftOut) {}

    private final Interner<Kind> kinds = new Interner<>();
    private final Map<CallingThread, Integer> threadIds = new IdentityHashMap<>();
    private final List<CallingThread> threads = new ArrayList<>();
    private final IntColumn kindIds = new IntColumn();
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final LongColumn results = new LongColumn();

    /** Each call's arguments, outcome and file, followed by the time, name and fields of each tracepoint. */
    private final TextColumn texts = new TextColumn();

    /** Where each call's texts start. */
    private final IntColumn firstTexts = IntColumn.filled(1, 0);

    /** Each span's newest call. From there, {@link #previous} links its calls backwards. */
    private final IntColumn newest;

    private final IntColumn previous = new IntColumn();
    private final IntColumn counts;

    public SpanSyscalls(Spans spans) {
        newest = IntColumn.filled(spans.size(), -1);
        counts = IntColumn.filled(spans.size(), 0);
    }

    /** Reads the calls of some spans, with the tracepoints inside them. */
    public static SpanSyscalls withTracepoints(SyscallReader calls, IntPredicate wanted, Progress progress)
            throws IOException {
        SpanSyscalls stored = new SpanSyscalls(calls.analysis().spans());
        Predicate<Syscall> inWantedSpan = call -> call.span != Spans.NONE && wanted.test(call.span);
        calls.read(SyscallSink.Scope.CALLS_AND_TRACEPOINTS, inWantedSpan, stored::accept, progress);
        return stored;
    }

    @Override
    public void accept(Syscall call) {
        if (call.span == Spans.NONE) {
            return;
        } else if (threadIds.putIfAbsent(call.caller, threads.size()) == null) {
            threads.add(call.caller);
        }
        previous.add(newest.get(call.span));
        newest.set(call.span, starts.size());
        counts.set(call.span, count(call.span) + 1);
        starts.add(call.start);
        ends.add(call.end);
        results.add(call.result);
        kindIds.add(kinds.id(new Kind(
                call.name(),
                call.category(),
                call.errno(),
                call.quality(),
                threadIds.getOrDefault(call.caller, 0),
                call.hasResult(),
                call.tracepointsLeftOut)));
        List.of(call.arguments(), call.outcome(), call.file).forEach(texts::add);
        call.tracepoints.forEach(event -> List.of(Long.toString(event.time()), event.name(), event.fields())
                .forEach(texts::add));
        firstTexts.add(texts.size());
    }

    /** How many calls ran for a span itself, and not for a span inside it. */
    public int count(int span) {
        return counts.get(span);
    }

    /** At most so many of a span's longest calls, in the order of their starts. */
    public List<Stored> longest(int span, int most) {
        int[] all = IntStream.iterate(newest.get(span), call -> call >= 0, previous::get)
                .sorted()
                .toArray();
        int[] kept = IntStream.of(Sorted.by(all, call -> starts.get(call) - ends.get(call)))
                .limit(most)
                .sorted()
                .toArray();
        return IntStream.of(Sorted.by(kept, starts::get)).mapToObj(this::get).toList();
    }

    private Stored get(int call) {
        Kind kind = kinds.get(kindIds.get(call));
        int text = firstTexts.get(call);
        List<Syscall.Tracepoint> tracepoints = new ArrayList<>();
        for (int at = text + 3; at < firstTexts.get(call + 1); at += 3) {
            tracepoints.add(
                    new Syscall.Tracepoint(Long.parseLong(texts.get(at)), texts.get(at + 1), texts.get(at + 2)));
        }
        return new Stored(
                starts.get(call),
                ends.get(call),
                kind.name,
                kind.category,
                texts.get(text),
                kind.hasResult ? results.get(call) : null,
                texts.get(text + 1),
                kind.errno,
                texts.get(text + 2),
                kind.quality,
                threads.get(kind.thread),
                tracepoints,
                kind.tracepointsLeftOut);
    }
}

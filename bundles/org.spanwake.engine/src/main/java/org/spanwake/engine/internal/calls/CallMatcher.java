package org.spanwake.engine.internal.calls;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.CallEffect;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.sync.Spans;

/** Joins each thread's entries and exits into calls, and marks those that lack one or span a gap. */
final class CallMatcher {
    private final Host host;
    private final KernelHistory kernel;
    private final Descriptors descriptors;
    private final Consumer<Call> handler;

    CallMatcher(Host host, Descriptors descriptors, Consumer<Call> handler) {
        this.host = host;
        this.kernel = host.kernel();
        this.descriptors = descriptors;
        this.handler = handler;
    }

    /** Begins a call, whose arguments are then to be filled in for {@link #entered}. */
    Call begin(Caller caller, Signature signature, long time) {
        abandon(caller, time);
        Call call = caller.call;
        call.begin(signature, time);
        call.span = caller.thread() < 0
                ? Spans.NONE
                : host.owners().of(caller.thread()).valueAt(time);
        return call;
    }

    void entered(Call call) {
        descriptors.entered(call);
        if (!call.signature.returns) {
            call.end = call.start;
            deliver(call);
        }
    }

    /**
     * Ends a call, whose further results are then to be filled in for {@link #left}.
     *
     * @param signature has no parameters, and no name where the tracer gives exits none
     * @return null for the first return of a new thread, which is no call of its own
     */
    @Nullable
    Call end(Caller caller, Signature signature, long time, long result) {
        Call call = caller.call;
        if (!call.underWay || !isExitOf(signature, call.signature)) {
            long previous = call.underWay ? call.start : call.end;
            long born = caller.thread() < 0
                    ? Long.MIN_VALUE
                    : kernel.threads().get(caller.thread()).born();
            boolean newborn = previous == Long.MIN_VALUE && born != Long.MIN_VALUE && signature.name.isEmpty();
            if (!call.underWay && result == 0 && (signature.forks || newborn)) {
                call.end = time;
                return null;
            }
            abandon(caller, time);
            long since = LongStream.of(
                            kernel.start(), born, call.end, kernel.losses().lastEndBefore(time))
                    .max()
                    .orElseThrow();
            call.begin(
                    signature.name.isEmpty() ? new Signature("unknown", List.of()) : signature,
                    since == Long.MIN_VALUE ? time : Math.min(time, since));
            call.flag(Flaw.NO_START);
            boolean usesFile = call.reads() || call.writes() || signature.effect == CallEffect.SYNCS;
            call.file = usesFile ? Call.UNRESOLVED : "";
        } else if (kernel.losses().overlaps(call.start, time)
                || (call.start < kernel.start() && mayHaveMoved(caller))) {
            call.flag(Flaw.LOST_EVENTS);
        }
        call.end = time;
        call.result = result;
        return call;
    }

    /** Before every CPU is traced, a thread that leaves its CPU may run unseen on another. */
    private boolean mayHaveMoved(Caller caller) {
        if (caller.thread() < 0) {
            return true;
        }
        KernelThread thread = kernel.threads().get(caller.thread());
        Timeline calls = thread.calls();
        return calls.valueAt(caller.call.start) == KernelThread.NO_CALL
                || calls.end(calls.entryAt(caller.call.start)) < kernel.start();
    }

    /** After an exec the exit may be that of another architecture's call of the same number. */
    private static boolean isExitOf(Signature exit, Signature entry) {
        return exit.name.isEmpty() || exit.name.equals(entry.name) || entry.effect == CallEffect.EXECUTES;
    }

    void left(Call call, int first, int second) {
        descriptors.left(call, first, second);
        deliver(call);
    }

    /** Ends a call whose exit was not seen, as early as it can have been lost. */
    void abandon(Caller caller, long time) {
        Call call = caller.call;
        if (call.underWay) {
            long died = caller.thread() < 0
                    ? time
                    : kernel.threads().get(caller.thread()).died();
            long lost = kernel.losses().overlaps(call.start, call.start + 1)
                    ? call.start
                    : kernel.losses().nextStartAfter(call.start);
            call.end = Math.max(call.start, Math.min(time, Math.min(died, lost)));
            call.flag(Flaw.NO_END);
            deliver(call);
        }
    }

    private void deliver(Call call) {
        call.underWay = false;
        if (call.file.startsWith(Call.UNRESOLVED)) {
            call.flag(Flaw.UNRESOLVED);
        }
        handler.accept(call);
    }
}

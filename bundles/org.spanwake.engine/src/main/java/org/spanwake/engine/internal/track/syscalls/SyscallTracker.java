package org.spanwake.engine.internal.track.syscalls;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.Scope;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import org.spanwake.engine.internal.model.syscalls.SyscallEffect;
import org.spanwake.engine.internal.model.syscalls.SyscallFlag;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;
import org.spanwake.engine.internal.source.ListedDescriptor;
import org.spanwake.engine.internal.source.SyscallEvent;
import org.spanwake.engine.internal.source.SyscallSink;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.track.syscalls.CallingThreads.Caller;

/** Joins each thread's entries and exits into system calls, and flags those that lack one or that span a gap. */
public final class SyscallTracker implements SyscallSink {
    private static final long CLONE_FILES = 0x400;
    private static final int MAX_TRACEPOINTS = 32;

    private final Host host;
    private final KernelHistory kernel;
    private final ProcessTables processes;
    private final CallingThreads callers;
    private final DescriptorTracker descriptors;
    private final Consumer<Syscall> handler;
    private long lastEvent = Long.MIN_VALUE;
    private long eventsWithoutThread;

    private SyscallTracker(TraceSource source, Host host, ProcessTables processes, Consumer<Syscall> handler) {
        this.host = host;
        this.kernel = host.kernel();
        this.processes = processes;
        this.handler = handler;
        callers = new CallingThreads(host, processes);
        boolean closesRecorded = source.has(TraceSource.Content.CLOSE_SYSCALLS);
        descriptors = new DescriptorTracker((call, seen) -> !closesRecorded
                || call.caller.pid() < 0
                || Math.min(seen, call.start) < kernel.start()
                || kernel.losses().overlaps(Math.min(seen, call.start), Math.max(seen, call.start)));
    }

    /**
     * Passes each system call of a host to the handler when it ends.
     *
     * @param passes makes a pass, given the name of its stage
     * @return how many events were left out because their thread is not known
     */
    public static long read(
            TraceSource source,
            Host host,
            Scope scope,
            Function<String, TraceSource.Pass> passes,
            Consumer<Syscall> handler)
            throws IOException {
        ProcessTables listed = new ProcessTables();
        if (host.kernel().hasStateDump()) {
            // Read the state dump first: it names the files of earlier calls too, and in a snapshot it comes last.
            SyscallTracker dumpReader = new SyscallTracker(source, host, listed, call -> {});
            source.readSyscalls(dumpReader, Scope.UNTIL_FIRST_STATE_DUMP_ENDS, passes.apply("Finding open files"));
        }
        SyscallTracker tracker = new SyscallTracker(source, host, listed.atStart(), handler);
        source.readSyscalls(tracker, scope, passes.apply("Reading system calls"));
        long end = Math.max(host.kernel().end(), tracker.lastEvent);
        tracker.callers.living().forEach(caller -> tracker.endWithoutExit(caller, end));
        return tracker.eventsWithoutThread;
    }

    private @Nullable Caller caller(SyscallEvent event) {
        lastEvent = event.time;
        Caller caller = callers.at(event);
        eventsWithoutThread += caller == null ? 1 : 0;
        return caller;
    }

    private @Nullable KernelThread threadOf(Caller caller) {
        return caller.thread.thread() < 0 ? null : kernel.threads().get(caller.thread.thread());
    }

    @Override
    public void entered(SyscallEvent event) {
        Caller caller = caller(event);
        if (caller == null) {
            return;
        }
        endWithoutExit(caller, event.time);
        Syscall call = caller.call;
        call.begin(event.signature, event.time, event.numbers, event.texts);
        call.peer = event.peer;
        int thread = caller.thread.thread();
        call.span = thread < 0 ? Spans.NONE : host.spanOn(thread, event.time);
        caller.isInCall = true;
        descriptors.entered(call, caller.table);
        if (!call.signature.returns) {
            call.end = call.start;
            deliver(caller);
            if (call.category() == SyscallCategory.PROCESS) {
                callers.exit(caller.thread);
            }
            if (call.name().equals("exit_group")) {
                processes.exit(caller.thread.pid());
            }
        }
    }

    @Override
    public void left(SyscallEvent event) {
        Caller caller = caller(event);
        if (caller == null) {
            return;
        }
        Syscall call = caller.call;
        if (!caller.isInCall && isFirstReturnOfNewThread(caller, event)) {
            call.end = event.time;
            return;
        } else if (!caller.isInCall || !isExitOf(event.signature, call.signature)) {
            endWithoutExit(caller, event.time);
            beginWithoutEntry(caller, event);
        } else if (kernel.losses().overlaps(call.start, event.time)
                || (call.start < kernel.start() && mayHaveMoved(caller))) {
            call.flags.add(SyscallFlag.LOST_EVENTS);
        }
        call.end = event.time;
        call.result = event.result;
        call.peer = call.signature.effect == SyscallEffect.ACCEPTS && !call.failed() ? event.peer : call.peer;
        descriptors.left(call, event, caller.table);
        deliver(caller);
    }

    private long born(Caller caller) {
        KernelThread thread = threadOf(caller);
        return thread == null ? Long.MIN_VALUE : thread.born();
    }

    /** Whether an exit is a new thread's return from the call that created it, which is not a call of its own. */
    private boolean isFirstReturnOfNewThread(Caller caller, SyscallEvent exit) {
        boolean newborn =
                caller.call.end == Long.MIN_VALUE && born(caller) != Long.MIN_VALUE && exit.signature.name.isEmpty();
        return exit.result == 0 && (exit.signature.forks || newborn);
    }

    /** Begins a call whose entry was not seen, at the earliest time at which that entry can have been missed. */
    private void beginWithoutEntry(Caller caller, SyscallEvent exit) {
        Syscall call = caller.call;
        long lastLoss = kernel.losses().lastEndBefore(exit.time);
        long since = Math.max(Math.max(kernel.start(), born(caller)), Math.max(call.end, lastLoss));
        long start = since == Long.MIN_VALUE ? exit.time : Math.min(exit.time, since);
        SyscallSignature signature =
                exit.signature.name.isEmpty() ? new SyscallSignature("unknown", List.of(), false) : exit.signature;
        call.begin(signature, start, exit.numbers, exit.texts);
        call.flags.add(SyscallFlag.NO_START);
        call.file = call.reads() || call.writes() || signature.effect == SyscallEffect.SYNCS ? Syscall.UNRESOLVED : "";
    }

    /** Whether the thread may have run unseen on another CPU during its call, before all CPUs were traced. */
    private boolean mayHaveMoved(Caller caller) {
        KernelThread thread = threadOf(caller);
        long start = caller.call.start;
        return thread == null
                || thread.calls().valueAt(start) == KernelThread.NO_CALL
                || thread.calls().end(thread.calls().entryAt(start)) < kernel.start();
    }

    /** Whether an exit matches an entry. After an exec, it may be named as in another architecture's table. */
    private static boolean isExitOf(SyscallSignature exit, SyscallSignature entry) {
        return exit.name.isEmpty() || exit.name.equals(entry.name) || entry.effect == SyscallEffect.EXECUTES;
    }

    /** Ends a call whose exit was not seen, at the earliest time at which that exit can have been lost. */
    private void endWithoutExit(Caller caller, long time) {
        Syscall call = caller.call;
        if (caller.isInCall) {
            KernelThread thread = threadOf(caller);
            long lost = kernel.losses().overlaps(call.start, call.start + 1)
                    ? call.start
                    : kernel.losses().nextStartAfter(call.start);
            call.end = Math.max(call.start, Math.min(time, Math.min(thread == null ? time : thread.died(), lost)));
            call.flags.add(SyscallFlag.NO_END);
            deliver(caller);
        }
    }

    private void deliver(Caller caller) {
        caller.isInCall = false;
        if (caller.call.file.startsWith(Syscall.UNRESOLVED)) {
            caller.call.flags.add(SyscallFlag.UNRESOLVED);
        }
        handler.accept(caller.call);
    }

    @Override
    public void forked(SyscallEvent origin, int parentPid, int childPid) {
        Caller parent = callers.at(origin);
        boolean shares = parent != null
                && parent.isInCall
                && parent.call.name().equals("clone")
                && (parent.call.number("flags", 0) & CLONE_FILES) != 0;
        processes.fork(parentPid < 0 && parent != null ? parent.table : processes.table(parentPid), childPid, shares);
    }

    @Override
    public void descriptorListed(ListedDescriptor descriptor) {
        processes.list(descriptor);
    }

    @Override
    public void tracepoint(SyscallEvent origin, long time, String name, Supplier<String> fields) {
        Caller caller = callers.at(origin);
        if (caller == null || !caller.isInCall || caller.call.span == Spans.NONE) {
            return;
        } else if (caller.call.tracepoints.size() < MAX_TRACEPOINTS) {
            caller.call.tracepoints.add(new Syscall.Tracepoint(time, name, fields.get()));
        } else {
            caller.call.tracepointsLeftOut++;
        }
    }
}

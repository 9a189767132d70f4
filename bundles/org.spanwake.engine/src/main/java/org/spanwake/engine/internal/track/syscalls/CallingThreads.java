package org.spanwake.engine.internal.track.syscalls;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.source.SyscallEvent;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the thread of an event: the one that the analysis has on its CPU, or else the one that its contexts name. */
final class CallingThreads {
    /** A thread with its process's descriptors and its latest call. */
    static final class Caller {
        final CallingThread thread;
        final DescriptorTable table;
        final Syscall call = new Syscall();
        boolean isInCall;

        Caller(CallingThread thread, DescriptorTable table) {
            this.thread = thread;
            this.table = table;
            call.caller = thread;
        }
    }

    private final Host host;
    private final ProcessTables processes;
    private final List<KernelThread> threads;

    /** By the thread's index, or by its negated tid for one that the analysis does not know. */
    private final IntObjectHashMap<Caller> living = new IntObjectHashMap<>();

    private final IntIntHashMap entries = new IntIntHashMap();
    private final Map<Integer, List<KernelThread>> byTid;
    private final Map<Integer, String> processNames = new HashMap<>();

    CallingThreads(Host host, ProcessTables processes) {
        this.host = host;
        this.processes = processes;
        threads = host.kernel().threads();
        byTid = threads.stream().collect(Collectors.groupingBy(KernelThread::tid));
    }

    /** The thread that was on the event's CPU at a time, or null if that is not known or the CPU idled. */
    @Nullable
    Caller at(SyscallEvent event) {
        long time = event.time;
        int index = occupant(event.cpu, time);
        int tid = event.tid;
        if (tid > 0 && (index < 0 || threads.get(index).tid() != tid)) {
            index = -tid;
            for (KernelThread thread : byTid.getOrDefault(tid, List.of())) {
                index = thread.born() <= time && time <= thread.died() ? thread.index() : index;
            }
        } else if (index < 0) {
            return null;
        }
        Caller caller = living.get(index);
        if (caller == null) {
            caller = index < 0 ? fromContexts(event, -1, tid) : known(event, threads.get(index));
            living.put(index, caller);
        }
        return caller;
    }

    private int occupant(int cpu, long time) {
        Timeline occupants = host.kernel().occupants(cpu);
        int entry = entries.get(cpu);
        while (occupants.end(entry) <= time && entry < occupants.last()) {
            entry++;
        }
        entries.put(cpu, entry);
        int occupant = occupants.start(entry) <= time ? occupants.first(entry) : occupants.valueAt(time);
        // A gap, and the end of the trace, begin with the last event before them.
        return occupant == KernelHistory.NOT_KNOWN ? occupants.valueAt(time - 1) : occupant;
    }

    private Caller known(SyscallEvent event, KernelThread thread) {
        int pid = thread.process().pid();
        if (pid < 0 && event.pid >= 0) {
            return fromContexts(event, thread.index(), thread.tid());
        }
        DescriptorTable table = processes.table(pid < 0 ? thread.process() : (Object) pid);
        return caller(thread.index(), thread.tid(), pid, thread.name(), thread.processName(), table);
    }

    private Caller fromContexts(SyscallEvent event, int index, int tid) {
        int pid = event.pid;
        String name = index >= 0 ? threads.get(index).name() : "";
        if (name.isEmpty()) {
            name = event.threadName;
        }
        List<KernelThread> leaders = byTid.getOrDefault(pid, List.of());
        String first = leaders.isEmpty() || leaders.get(0).name().isEmpty()
                ? name
                : leaders.get(0).name();
        String process = pid < 0 ? name : processNames.computeIfAbsent(pid, key -> first);
        return caller(index, tid, pid, name, process, processes.table(pid < 0 ? -tid : pid));
    }

    private Caller caller(int index, int tid, int pid, String name, String process, DescriptorTable table) {
        return new Caller(new CallingThread(host, index, tid, pid, name, process, CallingThread.groupOf(name)), table);
    }

    void exit(CallingThread thread) {
        living.remove(thread.thread() >= 0 ? thread.thread() : -thread.tid());
    }

    /** In the order of their tids. */
    List<Caller> living() {
        return IntStream.of(living.keys().toArray())
                .mapToObj(living::get)
                .sorted(Comparator.comparingInt((Caller caller) -> caller.thread.tid())
                        .thenComparingInt(caller -> caller.thread.thread()))
                .toList();
    }
}

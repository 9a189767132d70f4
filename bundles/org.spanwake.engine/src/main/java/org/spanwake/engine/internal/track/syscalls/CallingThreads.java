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

/** Finds the thread of a kernel event. That is the thread on its CPU, unless the event's contexts name another. */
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

    /** The live threads, by index. A thread that the analysis does not know is under its negated tid. */
    private final IntObjectHashMap<Caller> living = new IntObjectHashMap<>();

    private final IntIntHashMap lastEntries = new IntIntHashMap();
    private final Map<Integer, List<KernelThread>> byTid;
    private final Map<Integer, String> processNames = new HashMap<>();

    CallingThreads(Host host, ProcessTables processes) {
        this.host = host;
        this.processes = processes;
        threads = host.kernel().threads();
        byTid = threads.stream().collect(Collectors.groupingBy(KernelThread::tid));
    }

    /** The thread of an event, or null if it is not known or the CPU was idle. */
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
            caller = index < 0 ? fromContexts(event, -1, tid) : fromKernelThread(event, threads.get(index));
            living.put(index, caller);
        }
        return caller;
    }

    private int occupant(int cpu, long time) {
        Timeline occupants = host.kernel().occupants(cpu);
        int entry = occupants.entryAt(time, lastEntries.get(cpu));
        lastEntries.put(cpu, entry);
        int occupant = occupants.first(entry);
        // A gap, or the end of the trace, starts at the time of the last event, so look just before it.
        return occupant == KernelHistory.NOT_KNOWN ? occupants.valueAt(time - 1) : occupant;
    }

    private Caller fromKernelThread(SyscallEvent event, KernelThread thread) {
        int pid = thread.process().pid();
        if (pid < 0 && event.pid >= 0) {
            return fromContexts(event, thread.index(), thread.tid());
        }
        DescriptorTable table = processes.table(pid < 0 ? thread.process() : (Object) pid);
        return caller(thread.index(), thread.tid(), pid, thread.name(), thread.processName(), table);
    }

    private Caller fromContexts(SyscallEvent event, int index, int tid) {
        int pid = event.pid;
        String knownName = index >= 0 ? threads.get(index).name() : "";
        String name = knownName.isEmpty() ? event.threadName : knownName;
        List<KernelThread> leaders = byTid.getOrDefault(pid, List.of());
        String leaderName = leaders.isEmpty() ? "" : leaders.get(0).name();
        String process =
                pid < 0 ? name : processNames.computeIfAbsent(pid, key -> leaderName.isEmpty() ? name : leaderName);
        return caller(index, tid, pid, name, process, processes.table(pid < 0 ? -tid : pid));
    }

    private Caller caller(int index, int tid, int pid, String name, String process, DescriptorTable table) {
        return new Caller(new CallingThread(host, index, tid, pid, name, process, CallingThread.groupOf(name)), table);
    }

    void exit(CallingThread thread) {
        living.remove(thread.thread() >= 0 ? thread.thread() : -thread.tid());
    }

    /** The threads that have not exited, in the order of their tids. */
    List<Caller> living() {
        return IntStream.of(living.keys().toArray())
                .mapToObj(living::get)
                .sorted(Comparator.comparingInt((Caller caller) -> caller.thread.tid())
                        .thenComparingInt(caller -> caller.thread.thread()))
                .toList();
    }
}

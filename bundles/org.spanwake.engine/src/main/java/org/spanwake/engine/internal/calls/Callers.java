package org.spanwake.engine.internal.calls;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntObjectCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.Event;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Cpu;
import org.spanwake.engine.internal.kernel.KernelThread;

/** Finds the thread of an event: the one that the analysis has on its CPU, or else the one that its contexts name. */
final class Callers {
    private final Host host;
    private final Processes processes;
    private final List<KernelThread> threads;

    /** By the thread's index, or by its negated tid for one that the analysis does not know. */
    private final IntObjectHashMap<Caller> living = new IntObjectHashMap<>();

    private final IntIntHashMap entries = new IntIntHashMap();
    private final Map<Integer, List<KernelThread>> byTid;
    private final Map<Integer, String> processNames = new HashMap<>();

    Callers(Host host, Processes processes) {
        this.host = host;
        this.processes = processes;
        threads = host.kernel().threads();
        byTid = threads.stream().collect(Collectors.groupingBy(KernelThread::tid));
    }

    /** The thread that was on the event's CPU at a time, or null if that is not known or the CPU idled. */
    @Nullable
    Caller at(Event event, long time) {
        int index = occupant(Math.max(0, event.cpu()), time);
        int tid = (int) event.integer(Fields.TID, 0);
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
        return occupant == Cpu.NOT_KNOWN ? occupants.valueAt(time - 1) : occupant;
    }

    private Caller known(Event event, KernelThread thread) {
        int pid = thread.process().pid();
        if (pid < 0 && event.has(Fields.PID)) {
            return fromContexts(event, thread.index(), thread.tid());
        }
        DescriptorTable table = processes.table(pid < 0 ? thread.process() : (Object) pid);
        return new Caller(host, thread.index(), thread.tid(), pid, thread.name(), thread.processName(), table);
    }

    private Caller fromContexts(Event event, int index, int tid) {
        int pid = (int) event.integer(Fields.PID, -1);
        String name = index >= 0 ? threads.get(index).name() : "";
        if (name.isEmpty() && event.has(Fields.PROCNAME)) {
            name = event.text(Fields.PROCNAME);
        }
        List<KernelThread> leaders = byTid.getOrDefault(pid, List.of());
        String first = leaders.isEmpty() || leaders.get(0).name().isEmpty()
                ? name
                : leaders.get(0).name();
        String process = pid < 0 ? name : processNames.computeIfAbsent(pid, key -> first);
        return new Caller(host, index, tid, pid, name, process, processes.table(pid < 0 ? -tid : pid));
    }

    void exit(Caller caller) {
        living.remove(caller.thread() >= 0 ? caller.thread() : -caller.tid());
    }

    /** By tid. */
    List<Caller> living() {
        List<Caller> all = new ArrayList<>();
        for (IntObjectCursor<Caller> entry : living) {
            all.add(entry.value);
        }
        all.sort(Comparator.comparingInt(Caller::tid).thenComparingInt(Caller::thread));
        return all;
    }
}

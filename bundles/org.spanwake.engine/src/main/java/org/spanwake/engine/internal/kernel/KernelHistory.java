package org.spanwake.engine.internal.kernel;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.column.Stretches;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.Need;

/** All that the pass over one kernel trace found. Names of calls, files and interrupts are numbers in {@link #name}. */
public final class KernelHistory implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Cpu NO_CPU = new Cpu(-1);

    final List<KernelThread> threads = new ArrayList<>();
    final Interner<String> names = new Interner<>();
    final int futexName = names.id("futex");
    Cpu[] cpus = {};
    private final Set<Need> recorded;
    private final Counters counters = new Counters();
    private final Stretches losses = new Stretches();
    private final FutexCalls futexCalls = new FutexCalls();
    private final BlockRequests blockRequests = new BlockRequests();
    private final Packets packets = new Packets();
    private final SocketReads socketReads = new SocketReads();
    private final transient Timers timers = new Timers();
    boolean stateDumped;
    long start = Long.MIN_VALUE;
    long end = Long.MAX_VALUE;

    /** An empty history, as a host without a kernel trace has. */
    public KernelHistory(Set<Need> recorded) {
        this.recorded = recorded;
    }

    public List<KernelThread> threads() {
        return threads;
    }

    Cpu cpu(int index) {
        if (index >= cpus.length) {
            addCpus(index);
        }
        return cpus[index];
    }

    private void addCpus(int highest) {
        Cpu[] known = cpus;
        cpus = IntStream.rangeClosed(0, highest)
                .mapToObj(i -> i < known.length ? known[i] : new Cpu(i))
                .toArray(Cpu[]::new);
    }

    /** Who had a CPU: see {@link Cpu#occupants()}. */
    public Timeline occupants(int cpu) {
        return (cpu >= 0 && cpu < cpus.length ? cpus[cpu] : NO_CPU).occupants;
    }

    public String name(int id) {
        return id < 0 ? "" : names.get(id);
    }

    /** The name of the system call in an entry of a thread's calls, or the empty string. */
    public String callName(KernelThread thread, int entry) {
        return name(thread.calls.first(entry));
    }

    /** The file of the system call in an entry of a thread's calls, or the empty string. */
    public String callFile(KernelThread thread, int entry) {
        return thread.calls.first(entry) == futexName ? "" : name(thread.calls.second(entry));
    }

    /** The futex call in an entry of a thread's calls, or -1. */
    public int futexCall(KernelThread thread, int entry) {
        return thread.calls.first(entry) == futexName ? thread.calls.second(entry) : -1;
    }

    public boolean has(Need need) {
        return recorded.contains(need);
    }

    /** False for a snapshot whose state dump was overwritten, though its metadata declares one. */
    public boolean hasStateDump() {
        return stateDumped;
    }

    /** From when every CPU was traced. In a snapshot, each CPU's buffer reaches back differently far. */
    public long start() {
        return start;
    }

    /** The time of the last event, recorded or lost. */
    public long end() {
        return end;
    }

    public Counters counters() {
        return counters;
    }

    /** Where events of any CPU are missing from the middle of the trace. */
    public Stretches losses() {
        return losses;
    }

    public FutexCalls futexCalls() {
        return futexCalls;
    }

    public BlockRequests blockRequests() {
        return blockRequests;
    }

    public Packets packets() {
        return packets;
    }

    public SocketReads socketReads() {
        return socketReads;
    }

    /** Only while the graph is built: an index does not keep them. */
    public Timers timers() {
        return timers;
    }
}

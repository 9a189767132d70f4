package org.spanwake.engine.internal.model.kernel;

import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Everything that one host's kernel trace says.
 *
 * @param cpus who had each CPU: see {@link #occupants}
 * @param names the names of system calls, files and interrupts, which timelines refer to by number
 * @param hasStateDump false for a snapshot whose state dump was overwritten, although the trace declares one
 * @param start the time from which every CPU was traced. In a snapshot, the CPUs' buffers begin at different times
 * @param end the time of the last event, recorded or lost
 * @param losses where events of any CPU are missing from the middle of the trace
 */
public record KernelHistory(
        Tracer tracer,
        Set<Capability> capabilities,
        List<KernelThread> threads,
        List<Timeline> cpus,
        List<String> names,
        boolean hasStateDump,
        long start,
        long end,
        IntervalSet losses,
        BlockRequests blockRequests,
        Evidence evidence) {
    /** The occupant of a CPU that runs no thread. */
    public static final int IDLE = -1;

    /** The occupant of a CPU for which the trace does not say. */
    public static final int NOT_KNOWN = -2;

    /** The number of the name "futex". A futex call's second value is its index in {@link FutexCalls}, not a file. */
    public static final int FUTEX = 0;

    private static final Timeline NO_CPU = new Timeline(NOT_KNOWN, 0);

    /** The events that are needed only to infer waits. They are empty in a history that was loaded from an index. */
    public record Evidence(
            FutexCalls futexCalls, Packets packets, SocketReads socketReads, Timers timers, List<CarrierSlot> slots) {
        public Evidence() {
            this(new FutexCalls(), new Packets(), new SocketReads(), new Timers(), List.of());
        }
    }

    /** The history of a host that has no kernel trace. */
    public static KernelHistory empty() {
        return new KernelHistory(
                Tracer.LTTNG,
                Set.of(),
                List.of(),
                List.of(),
                List.of(),
                false,
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                new IntervalSet(),
                new BlockRequests(null),
                new Evidence());
    }

    public boolean has(Capability capability) {
        return capabilities.contains(capability);
    }

    /**
     * Who had a CPU. The first value is a thread's index, {@link #IDLE} or {@link #NOT_KNOWN}. The second is 1 if the
     * previous occupant was still runnable.
     */
    public Timeline occupants(int cpu) {
        return cpu >= 0 && cpu < cpus.size() ? cpus.get(cpu) : NO_CPU;
    }

    public boolean hasUserThreads() {
        return !threads.isEmpty() && threads.get(threads.size() - 1).isUserLevel();
    }

    /** The user-level thread that a thread carried at a time, or else that thread itself, even if it is negative. */
    public int actor(int thread, long time) {
        if (thread < 0 || !hasUserThreads()) {
            return thread;
        }
        KernelThread carrier = threads.get(thread);
        int entry = carrier.states().entryAt(time);
        return carrier.activity(entry) == Activity.CARRYING ? carrier.states().first(entry) : thread;
    }

    /** The {@link #actor} that sent a transmission, or -1 where an interrupt did. */
    public int sender(int transmission) {
        Transmissions all = packets().transmissions();
        return actor(all.sender(transmission), all.time(transmission));
    }

    /** This history with other threads, and the evidence that refers to them. */
    public KernelHistory with(List<KernelThread> otherThreads, Evidence otherEvidence) {
        return new KernelHistory(
                tracer,
                capabilities,
                otherThreads,
                cpus,
                names,
                hasStateDump,
                start,
                end,
                losses,
                blockRequests,
                otherEvidence);
    }

    public String name(int id) {
        return id < 0 ? "" : names.get(id);
    }

    /** The name of the system call in an entry of a thread's calls, or the empty string. */
    public String callName(KernelThread thread, int entry) {
        return name(thread.calls().first(entry));
    }

    /** The file of the system call in an entry of a thread's calls, or the empty string. */
    public String callFile(KernelThread thread, int entry) {
        return thread.calls().first(entry) == FUTEX ? "" : name(thread.calls().second(entry));
    }

    /** The futex call in an entry of a thread's calls, or -1. */
    public int futexCall(KernelThread thread, int entry) {
        return thread.calls().first(entry) == FUTEX ? thread.calls().second(entry) : -1;
    }

    public FutexCalls futexCalls() {
        return evidence.futexCalls();
    }

    public Packets packets() {
        return evidence.packets();
    }
}

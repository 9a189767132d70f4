package org.spanwake.engine.internal.model.carryover;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** What earlier windows showed of one host: its threads and disks, its mutexes, its CPU limits and its clock. */
public final class KnownHost {
    /** Nothing says when a mutex is freed. With more than this many, all are forgotten and learnt again. */
    private static final int MOST_MUTEXES = 50_000;

    /** A thread, as a state dump would list it. */
    public record ListedThread(int pid, String name, KernelThread.Namespace namespace, long born, long died) {}

    private record Mutex(int pid, long address) {}

    private final Map<Integer, ListedThread> threads = new HashMap<>();
    private final Map<Integer, String> disks = new HashMap<>();
    private final Set<Mutex> mutexes = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Set<Long>> refillTimers = new HashMap<>();
    private @Nullable ClockCorrection clock;

    /** Takes note of a window's threads and disks, and forgets the processes that ended before it. */
    public void remember(KernelHistory kernel) {
        for (KernelThread thread : kernel.threads()) {
            int pid = thread.process().pid();
            if (pid != KernelProcess.UNKNOWN_PID) {
                threads.put(
                        thread.tid(),
                        new ListedThread(pid, thread.name(), thread.namespace(), thread.born(), thread.died()));
            }
        }
        threads.values().removeIf(thread -> thread.died < kernel.start());
        mutexes.removeIf(mutex -> !threads.containsKey(mutex.pid));
        refillTimers.keySet().retainAll(threads.keySet());
        disks.putAll(kernel.blockRequests().deviceNames());
    }

    /** The thread that had a tid at a time, if it is known. */
    public @Nullable ListedThread thread(int tid, long time) {
        ListedThread thread = threads.get(tid);
        return thread != null && thread.born <= time && time <= thread.died ? thread : null;
    }

    /** The name of each disk, by its number. */
    public Map<Integer, String> disks() {
        return disks;
    }

    public boolean isMutex(KernelProcess process, long address) {
        return mutexes.contains(new Mutex(process.pid(), address));
    }

    public void rememberMutex(KernelProcess process, long address) {
        if (mutexes.size() >= MOST_MUTEXES) {
            mutexes.clear();
        }
        if (process.pid() != KernelProcess.UNKNOWN_PID) {
            mutexes.add(new Mutex(process.pid(), address));
        }
    }

    /** The addresses of the timers that were shown to refill a process's CPU quota. */
    public Set<Long> refillTimers(KernelProcess process) {
        return refillTimers.getOrDefault(process.pid(), Set.of());
    }

    public void rememberRefillTimers(KernelProcess process, Set<Long> addresses) {
        if (process.pid() != KernelProcess.UNKNOWN_PID) {
            refillTimers.put(process.pid(), addresses);
        }
    }

    /** The last correction of its clock, or null if it has had none. */
    public @Nullable ClockCorrection clock() {
        return clock;
    }

    /** Keeps the offset that a correction has at a time. A drift measured over one window says little of the next. */
    public void rememberClock(ClockCorrection correction, long time) {
        if (correction.basis() != ClockCorrection.Basis.NONE) {
            clock = new ClockCorrection(
                    correction.basis(),
                    correction.apply(time) - time,
                    0,
                    0,
                    correction.uncertainty(),
                    correction.pairs());
        }
    }
}

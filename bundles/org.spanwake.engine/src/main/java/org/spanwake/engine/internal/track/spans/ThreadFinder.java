package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the kernel thread that wrote a user-space event. That is nearly always the thread on the event's CPU, a rule
 * that needs no context and holds in any pid namespace. But a thread can move between reading its CPU's number and
 * writing the event, and the kernel trace can have gaps. So a {@code vtid} decides wherever it can be translated.
 *
 * <p>An event from a ring has no CPU. Its thread is sought only in the process that the recorder took the ring from.
 */
final class ThreadFinder {
    private final KernelHistory kernel;
    private final IntObjectHashMap<List<KernelThread>> byVtid = new IntObjectHashMap<>();
    private final IntObjectHashMap<List<KernelThread>> byTid = new IntObjectHashMap<>();
    private final IntIntHashMap learntVtids = new IntIntHashMap();

    /** Where the last search ended, for each CPU. A timeline's own hint is shared with other Java threads. */
    private final int[] lastEntries = new int[256];

    ThreadFinder(KernelHistory kernel) {
        this.kernel = kernel;
        for (KernelThread thread : kernel.threads()) {
            add(byVtid, thread.namespace().vtid(), thread);
            add(byTid, thread.tid(), thread);
        }
    }

    private static void add(IntObjectHashMap<List<KernelThread>> threads, int id, KernelThread thread) {
        if (!threads.containsKey(id)) {
            threads.put(id, new ArrayList<>(1));
        }
        threads.get(id).add(thread);
    }

    @Nullable
    KernelThread find(SpanEvent event) {
        return event.hostPid == SpanEvent.ABSENT ? findByCpu(event) : findInProcess(event);
    }

    private @Nullable KernelThread findInProcess(SpanEvent event) {
        for (KernelThread thread : byTid.getOrDefault(event.hostTid, List.of())) {
            int pid = thread.process().pid();
            if (isAlive(thread, event) && (pid == event.hostPid || pid == KernelProcess.UNKNOWN_PID)) {
                return thread;
            }
        }
        // The thread ended before the recorder could look it up.
        for (KernelThread thread : byVtid.getOrDefault(event.vtid, List.of())) {
            boolean vtidIsKnown = thread.namespace().isKnown() || event.vpid == event.hostPid;
            if (vtidIsKnown && isAlive(thread, event) && thread.process().pid() == event.hostPid) {
                return thread;
            }
        }
        return null;
    }

    private static boolean isAlive(KernelThread thread, SpanEvent event) {
        return thread.born() <= event.time && event.time <= thread.died();
    }

    private @Nullable KernelThread findByCpu(SpanEvent event) {
        Timeline occupants = kernel.occupants(event.cpu);
        int slot = event.cpu & lastEntries.length - 1;
        lastEntries[slot] = occupants.entryAt(event.time, lastEntries[slot]);
        int index = occupants.first(lastEntries[slot]);
        KernelThread occupant = index < 0 ? null : kernel.threads().get(index);
        if (event.vtid == SpanEvent.ABSENT || (occupant != null && matches(occupant, event))) {
            return occupant;
        }
        KernelThread only = null;
        int candidates = 0;
        for (KernelThread thread : byVtid.getOrDefault(event.vtid, List.of())) {
            if (matches(thread, event)) {
                if (thread.activity(thread.states().entryAt(event.time)).isOnCpu()) {
                    return thread;
                }
                only = thread;
                candidates++;
            }
        }
        if (occupant != null && !occupant.namespace().isKnown()) {
            return matchesFirstVtid(occupant, event) ? occupant : null;
        }
        return only != null && candidates == 1 && mayHaveRunUnseen(only, event) ? only : null;
    }

    /** Without a state dump the vtid of a container's thread is not known, so the first one that it shows is kept. */
    private boolean matchesFirstVtid(KernelThread thread, SpanEvent event) {
        learntVtids.putIfAbsent(thread.index(), event.vtid);
        return learntVtids.get(thread.index()) == event.vtid;
    }

    private static boolean matches(KernelThread thread, SpanEvent event) {
        return thread.namespace().vtid() == event.vtid
                && isAlive(thread, event)
                && (event.pidNamespace <= 0
                        || thread.namespace().inode() == 0
                        || thread.namespace().inode() == event.pidNamespace);
    }

    /**
     * Whether a thread that was not seen running can have written an event. Its state must be unknown. If its namespace
     * is unknown too, its name must match, because the vtid could be that of another thread in a container.
     */
    private static boolean mayHaveRunUnseen(KernelThread thread, SpanEvent event) {
        return thread.activity(thread.states().entryAt(event.time)) == Activity.UNKNOWN
                && (thread.namespace().isKnown() || thread.name().equals(event.threadName.get()));
    }
}

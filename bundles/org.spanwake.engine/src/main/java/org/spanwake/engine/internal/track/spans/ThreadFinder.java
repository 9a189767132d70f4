package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the kernel thread that wrote a user-space event. That is nearly always the thread on the event's CPU, a rule
 * that needs no context and holds in any pid namespace. But a thread can move between reading its CPU's number and
 * writing the event, and the kernel trace can have gaps. So a {@code vtid} decides wherever it can be translated.
 */
final class ThreadFinder {
    private final KernelHistory kernel;
    private final IntObjectHashMap<List<KernelThread>> byVtid = new IntObjectHashMap<>();
    private final IntIntHashMap learntVtids = new IntIntHashMap();

    /** Where the last search ended, for each CPU. A timeline's own hint is shared with other Java threads. */
    private final int[] lastEntries = new int[256];

    ThreadFinder(KernelHistory kernel) {
        this.kernel = kernel;
        for (KernelThread thread : kernel.threads()) {
            if (!byVtid.containsKey(thread.namespace().vtid())) {
                byVtid.put(thread.namespace().vtid(), new ArrayList<>(1));
            }
            byVtid.get(thread.namespace().vtid()).add(thread);
        }
    }

    @Nullable
    KernelThread find(SpanEvent event) {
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
                && thread.born() <= event.time
                && event.time <= thread.died()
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

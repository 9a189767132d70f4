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
 * Finds the kernel's thread behind a user-space event. That is nearly always the one that had the event's CPU, which
 * needs no context and holds in any pid namespace. But a thread can move between reading its CPU's number and writing
 * the event, and the kernel trace can have gaps, so a {@code vtid} has the last word wherever it can be translated.
 */
final class ThreadFinder {
    private final KernelHistory kernel;
    private final IntObjectHashMap<List<KernelThread>> byVtid = new IntObjectHashMap<>();

    private final IntIntHashMap learntVtids = new IntIntHashMap();

    /** By CPU, where the last search ended. Other threads search the same timelines. */
    private final int[] near = new int[256];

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
        int slot = event.cpu & near.length - 1;
        near[slot] = occupants.entryAt(event.time, near[slot]);
        int index = occupants.first(near[slot]);
        KernelThread occupant = index < 0 ? null : kernel.threads().get(index);
        if (event.vtid == SpanEvent.ABSENT || (occupant != null && fits(occupant, event))) {
            return occupant;
        }
        KernelThread only = null;
        int candidates = 0;
        for (KernelThread thread : byVtid.getOrDefault(event.vtid, List.of())) {
            if (fits(thread, event)) {
                if (thread.activity(thread.states().entryAt(event.time)).isOnCpu()) {
                    return thread;
                }
                only = thread;
                candidates++;
            }
        }
        if (occupant != null && !occupant.namespace().isKnown()) {
            return learn(occupant, event) ? occupant : null;
        }
        return only != null && candidates == 1 && isIdentified(only, event) ? only : null;
    }

    /** Without a state dump, a container's thread keeps the vtid that it first shows. */
    private boolean learn(KernelThread thread, SpanEvent event) {
        learntVtids.putIfAbsent(thread.index(), event.vtid);
        return learntVtids.get(thread.index()) == event.vtid;
    }

    private static boolean fits(KernelThread thread, SpanEvent event) {
        return thread.namespace().vtid() == event.vtid
                && thread.born() <= event.time
                && event.time <= thread.died()
                && (event.pidNamespace <= 0
                        || thread.namespace().inode() == 0
                        || thread.namespace().inode() == event.pidNamespace);
    }

    /** A thread that was not seen running must be in a gap, and the vtid must not be that of a container's thread. */
    private static boolean isIdentified(KernelThread thread, SpanEvent event) {
        return thread.activity(thread.states().entryAt(event.time)) == Activity.UNKNOWN
                && (thread.namespace().isKnown() || thread.name().equals(event.threadName.get()));
    }
}

package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.CarrierSlot;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Links the waits of user-level threads for a carrier. Each slot has a lane, which all its waiters share. It links to
 * each mounted thread in turn, and tells the time in which that thread ran from the time in which it slept and kept the
 * slot.
 */
final class CarrierWaits {
    private record SlotLane(Lane lane, int waiting, int busy, int pinned) {}

    private final HostThreads threads;
    private final List<SlotLane> slots = new ArrayList<>();

    /** Adds an empty lane for each slot, and a task that fills it to {@code fillTasks}. */
    CarrierWaits(HostThreads threads, List<Runnable> fillTasks) {
        this.threads = threads;
        MergedGraph graph = threads.graph;
        for (CarrierSlot slot : threads.kernel.evidence().slots()) {
            String process = threads.lane(slot.mounts().second(1)).thread().processName();
            ToIntFunction<Resource.Kind> link = kind ->
                    graph.number(new Link(Wait.QUEUE, slot.name(), false, new Resource(kind, process), slot.name()));
            SlotLane lane = new SlotLane(
                    graph.addLane(threads.host, null),
                    graph.number(new Link(Wait.QUEUE, slot.name())),
                    link.applyAsInt(Resource.Kind.CARRIER),
                    link.applyAsInt(Resource.Kind.PINNED_CARRIER));
            slots.add(lane);
            fillTasks.add(() -> fill(lane, slot.mounts()));
        }
    }

    private void fill(SlotLane slot, Timeline mounts) {
        for (int entry = 1; entry < mounts.size(); entry++) {
            if (mounts.first(entry) >= 0) {
                linkToMounted(slot.lane, slot, mounts.first(entry), mounts.start(entry), mounts.end(entry));
            } else if (entry < mounts.last()) {
                slot.lane.addLink(mounts.start(entry), threads.lane(mounts.second(entry + 1)), slot.busy);
            } else {
                slot.lane.addUnknown(mounts.start(entry), UnknownReason.AFTER_TRACE);
            }
        }
    }

    /** Adds the node of an entry that is {@link Activity#AWAITS_CARRIER}. */
    void addWait(Lane lane, int entry) {
        Timeline states = lane.thread().states();
        SlotLane slot = slots.get(states.first(entry));
        lane.addLink(states.start(entry), slot.lane, slot.waiting);
    }

    /** Adds the nodes of an entry that is {@link Activity#CARRYING}. */
    void addMount(Lane lane, int entry) {
        Timeline states = lane.thread().states();
        linkToMounted(
                lane, slots.get(states.second(entry)), states.first(entry), states.start(entry), states.end(entry));
    }

    private void linkToMounted(Lane lane, SlotLane slot, int mounted, long from, long to) {
        Lane target = threads.lane(mounted);
        Timeline states = target.thread().states();
        for (int entry = states.entryAt(from); entry < states.size() && states.start(entry) < to; entry++) {
            boolean pinned = target.thread().activity(entry).isSleep();
            lane.addLink(Math.max(from, states.start(entry)), target, pinned ? slot.pinned : slot.busy);
        }
    }
}

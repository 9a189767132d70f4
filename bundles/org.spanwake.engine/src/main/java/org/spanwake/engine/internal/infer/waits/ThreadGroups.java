package org.spanwake.engine.internal.infer.waits;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Groups a host's threads into pools, to tell the role of a thread that has no span. Most threads of a server may never
 * get a sampled request, but they are named like those that do, apart from a number.
 */
final class ThreadGroups {
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    /** @param thread the index of a thread that was never given a name, and so is in a group by itself; else -1 */
    private record Key(KernelProcess process, String name, int thread) {}

    /** The threads of one pool. */
    static final class Group {
        /** How often its threads took up a span. */
        private int tasks;

        /** How many of those tasks each other group woke a thread for. */
        private final Map<Group, Integer> tasksByWaker = new HashMap<>();

        /** Whether some of its threads have spans, so that one with no span may be serving an unsampled request. */
        boolean servesRequests() {
            return tasks > 0;
        }

        /** Whether another group hands this one its tasks, as a server's acceptor does. */
        boolean getsTasksFrom(Group other) {
            return tasksByWaker.getOrDefault(other, 0) > Thresholds.DISPATCHED_TASKS * tasks;
        }
    }

    private final List<Group> byThread;

    ThreadGroups(HostThreads threads) {
        Map<Key, Group> groups = new HashMap<>();
        byThread = threads.kernel.threads().stream()
                .map(thread -> groups.computeIfAbsent(key(thread), unused -> new Group()))
                .toList();
        threads.kernel.threads().forEach(thread -> countTasks(threads, threads.lane(thread.index())));
    }

    private static Key key(KernelThread thread) {
        boolean unnamed = thread.name().equals(thread.processName());
        return new Key(thread.process(), NUMBER.matcher(thread.name()).replaceAll(""), unnamed ? thread.index() : -1);
    }

    private void countTasks(HostThreads threads, Lane lane) {
        Group group = of(lane);
        Timeline owners = lane.owners();
        for (int entry = 1; entry < owners.size() && group.tasks < Thresholds.MAX_COUNTED_TASKS; entry++) {
            if (owners.first(entry) != Spans.NONE && owners.first(entry - 1) == Spans.NONE) {
                group.tasks++;
                int sleep = threads.lastIdleSleep(lane, owners.start(entry - 1), owners.start(entry));
                Lane waker = sleep < 0 ? null : threads.waker(lane, sleep);
                if (waker != null && of(waker) != group) {
                    group.tasksByWaker.merge(of(waker), 1, Integer::sum);
                }
            }
        }
    }

    Group of(Lane thread) {
        return byThread.get(thread.thread().index());
    }
}

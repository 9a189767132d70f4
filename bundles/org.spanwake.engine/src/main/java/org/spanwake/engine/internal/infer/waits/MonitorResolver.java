package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.MonitorEntry;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Resolves the waits for a Java monitor that the JVM has reported. HotSpot often serves the newest waiter first, so
 * going back through the wakers misses the holders of a long queue. But each report names the monitor, when its thread
 * got it, and who had it just before. So each monitor gets a lane, which links to those threads in turn.
 */
final class MonitorResolver implements WaitResolver {
    private record Monitor(int process, long address) {}

    /** A monitor's lane, with the numbers of its links to a proven holder and to a likely one. */
    private record MonitorLane(Lane lane, int sure, int unsure) {}

    private record Entry(long start, long end, MonitorLane monitor) {}

    private final HostThreads threads;

    /** Each thread's waits, in order of time. */
    private final Map<Integer, List<Entry>> byThread = new HashMap<>();

    /** Adds an empty lane for each monitor, and a task that fills it to {@code fillTasks}. */
    MonitorResolver(HostThreads threads, List<Runnable> fillTasks) {
        this.threads = threads;
        Map<Monitor, List<MonitorEntry>> byMonitor = threads.host.owners().monitorEntries.stream()
                .sorted(Comparator.comparingLong(MonitorEntry::end))
                .collect(Collectors.groupingBy(
                        entry -> new Monitor(entry.process(), entry.address()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        byMonitor.forEach((monitor, entries) -> {
            String name = "monitor 0x" + Long.toHexString(monitor.address);
            MonitorLane lane =
                    new MonitorLane(threads.graph.addLane(threads.host, null), link(name, false), link(name, true));
            entries.forEach(entry -> byThread.computeIfAbsent(entry.thread(), unused -> new ArrayList<>())
                    .add(new Entry(entry.start(), entry.end(), lane)));
            fillTasks.add(() -> fill(lane, entries));
        });
        byThread.values().forEach(entries -> entries.sort(Comparator.comparingLong(Entry::start)));
    }

    private int link(String name, boolean uncertain) {
        return threads.graph.number(new Link(Wait.LOCK, name, uncertain, new Resource(Resource.Kind.LOCK, name)));
    }

    @Override
    public boolean link(Sleep sleep) {
        List<Entry> entries = sleep.futexWait() < 0 || byThread.isEmpty()
                ? null
                : byThread.get(sleep.lane().thread().index());
        long middle = sleep.start() + (sleep.end() - sleep.start()) / 2;
        int place = entries == null ? -1 : Sorted.floor(entries.size(), i -> entries.get(i).start, middle);
        if (entries == null || place < 0 || entries.get(place).end < middle) {
            return false;
        }
        MonitorLane monitor = entries.get(place).monitor;
        sleep.lane().addLink(sleep.start(), monitor.lane, monitor.sure);
        return true;
    }

    private void fill(MonitorLane monitor, List<MonitorEntry> entries) {
        long from = Long.MIN_VALUE;
        int entered = -1;
        for (MonitorEntry entry : entries) {
            Lane next = threads.lane(entry.thread());
            long released = next.thread().awakeSince(Math.max(from, entry.start()), entry.end());
            linkHolders(monitor, entered, entry, from, released);
            // The others wait while the woken thread gets a CPU.
            monitor.lane.addLink(released, next, monitor.sure);
            from = entry.end();
            entered = entry.thread();
        }
        monitor.lane.addUnknown(from, UnknownReason.LOCK_HOLDER);
    }

    /**
     * Links the time from one reported entry to the next release. If the last holder is not the thread that entered, it
     * got the monitor with no long wait, and it is not known when. Neither held it outside the request that it worked
     * for.
     */
    private void linkHolders(MonitorLane monitor, int entered, MonitorEntry next, long from, long released) {
        int last = lastHolder(next);
        long arrived = last < 0 ? released : Math.max(from, arrival(last, Math.max(from, next.start()), released));
        long left = entered < 0 ? from : Math.min(arrived, departure(entered, from));
        if (left > from) {
            monitor.lane.addLink(from, threads.lane(entered), monitor.unsure);
        }
        if (left < arrived) {
            monitor.lane.addUnknown(left, UnknownReason.LOCK_HOLDER);
        }
        if (arrived < released) {
            monitor.lane.addLink(
                    arrived, threads.lane(last), last == entered && arrived == from ? monitor.sure : monitor.unsure);
        }
    }

    /** The holder that the JVM names, or else the thread that woke the waiter; or -1. */
    private int lastHolder(MonitorEntry entry) {
        KernelThread waiter = threads.lane(entry.thread()).thread();
        int sleep = entry.lastHolder() >= 0 ? -1 : waiter.lastSleep(entry.start(), entry.end());
        return sleep < 0 ? entry.lastHolder() : FutexClassifier.waker(threads.kernel, waiter, sleep);
    }

    /** Since when a thread had worked for one request, or for none, at a release. */
    private long arrival(int thread, long since, long released) {
        Timeline owners = threads.lane(thread).owners();
        int entry = owners.entryAt(released);
        if (owners.first(entry) != Spans.NONE) {
            return threads.requestStart(owners, entry);
        }
        // A waiter may notice a release only at its next timeout, when the holder has long ended its request.
        return owners.start(entry) <= since ? owners.start(entry) : released;
    }

    /** When a thread ended the work that it did at a time. */
    private long departure(int thread, long time) {
        Timeline owners = threads.lane(thread).owners();
        int entry = owners.entryAt(time);
        int span = owners.first(entry);
        while (span != Spans.NONE
                && entry < owners.last()
                && owners.first(entry + 1) != Spans.NONE
                && !threads.isOtherRequest(owners.first(entry + 1), span)) {
            entry++;
        }
        return owners.end(entry);
    }
}

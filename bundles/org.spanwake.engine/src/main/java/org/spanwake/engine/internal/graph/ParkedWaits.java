package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNullElse;

import org.spanwake.engine.internal.hosts.Host;

/** Links the waits on futexes that are no mutex. Some are lock waits all the same: see {@link Holders}. */
final class ParkedWaits {
    private final MergedGraph graph;
    private final Host host;
    private final Futexes futexes;
    private final Handoffs handoffs;
    private final Releases releases;
    private final Holders holders;
    /** The lane of a lock whose holder is never known. */
    private final Lane unheld;

    ParkedWaits(MergedGraph graph, Host host, Futexes futexes, Handoffs handoffs) {
        this.graph = graph;
        this.host = host;
        this.futexes = futexes;
        this.handoffs = handoffs;
        this.unheld = graph.addLane(host, null);
        this.releases = new Releases(graph, host, futexes, handoffs);
        this.holders = new Holders(graph, host, futexes, handoffs, releases);
    }

    /** Adds the nodes of a sleep within a futex wait. Returns false if nothing but a timeout ended it. */
    boolean add(Lane lane, long start, long end, int wait) {
        String resource = futexes.of(wait).resource();
        if (releases.releaser(wait) < 0) {
            boolean lock = releases.backedOff(wait) && releases.isMonitor(wait);
            if (lock) {
                lane.addLink(start, unheld, graph.link(Wait.LOCK, resource, true));
            }
            return lock;
        }
        if (!holders.isLockWait(wait)) {
            handoffs.add(lane, start, end, graph.lane(host, releases.releaser(wait)), releases.time(wait), resource);
            return true;
        }
        for (Holders.Hold hold : holders.of(wait, start)) {
            if (hold.from() < end) {
                Lane target = requireNonNullElse(hold.lane(), unheld);
                lane.addLink(Math.max(start, hold.from()), target, graph.link(Wait.LOCK, resource, !hold.sure()));
            }
        }
        return true;
    }
}

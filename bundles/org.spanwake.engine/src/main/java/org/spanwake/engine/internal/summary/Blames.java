package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.kernel.BlockRequests;
import org.spanwake.engine.internal.kernel.KernelProcess;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.Spans;

/** Sorts the pieces of paths by {@link Blame}, and numbers those. For one thread at a time. */
final class Blames {
    private static final Delay[] DELAYS = Delay.values();
    // What the number in a key refers to.
    private static final int LINK = 0;
    private static final int PROCESS = 1;
    private static final int THREAD = 2;
    private static final int OPERATION = 3;
    private static final int LIMIT = 4;
    private static final int PEER = 5;
    private static final int REASON = 6;
    private static final int SPAN = 7;

    private final MergedGraph graph;
    private final Interner<Blame> blames = new Interner<>();
    private final LongIntHashMap byKey = new LongIntHashMap();
    private Sums sums = new Sums();

    /** By host and CPU, where the last look at its occupants ended. */
    private final IntIntHashMap nearOccupants = new IntIntHashMap();

    Blames(MergedGraph graph) {
        this.graph = graph;
    }

    Blame get(int number) {
        return blames.get(number);
    }

    void add(PathWalker piece, Sums into) {
        sums = into;
        State state = piece.state();
        if (state == State.THROTTLED) {
            // The limit is the cause, whatever waits lead to it.
            add(Delay.THROTTLING, LIMIT, piece.lane().argument(piece.node()), piece.duration());
            return;
        } else if (state == State.PREEMPTED) {
            addNeighbours(piece);
        } else if (state == State.DISK) {
            addDisk(piece);
        } else if (state == State.NETWORK && piece.lane().extra(piece.node()) != 0) {
            add(Delay.DEPENDENCY, LINK, piece.lane().argument(piece.node()), piece.duration());
        } else if (state == State.UNKNOWN && piece.whyUnknown() == Unknown.INFERRED) {
            add(Delay.OWN_TIME, SPAN, piece.owner(), piece.duration());
        } else if (state == State.UNKNOWN) {
            Unknown reason = piece.whyUnknown();
            add(
                    reason == Unknown.LOST_EVENTS ? Delay.LOST_EVENTS : Delay.UNKNOWN,
                    REASON,
                    reason.ordinal(),
                    piece.duration());
            if (reason != Unknown.LOCK_HOLDER) {
                return;
            }
        }
        addWaits(piece);
    }

    void addLock(int link, long nanos, Sums into) {
        sums = into;
        if (nanos > 0) {
            add(Delay.LOCK, LINK, link, nanos);
        }
    }

    private void addWaits(PathWalker piece) {
        int lock = piece.lockHop();
        int queue = piece.queueHop();
        int reply = piece.replyHop();
        if (piece.pauseHop() > 0) {
            add(Delay.PAUSE, PROCESS, piece.laneAt(piece.pauseHop()).index(), piece.duration());
            return;
        }
        if (lock > 0) {
            if (piece.isOfAnyWaiter()) {
                sums.behindLock += piece.duration();
            } else {
                add(Delay.LOCK, LINK, piece.linkId(lock), piece.duration());
            }
            if (piece.owner() != Spans.NONE && piece.isBlockedByRequest()) {
                add(Delay.LOCK_HOLDER, OPERATION, graph.spans().operationId(piece.owner()), piece.duration());
            } else if (piece.state() != State.UNKNOWN) {
                add(Delay.LOCK_HOLDER, THREAD, piece.lane().index(), piece.duration());
            }
        }
        if (queue > 0) {
            add(Delay.QUEUE, THREAD, piece.laneAt(queue).index(), piece.duration());
        }
        if (reply > 0) {
            add(Delay.DEPENDENCY, PEER, piece.laneAt(reply).index(), piece.duration());
        }
    }

    private void addNeighbours(PathWalker piece) {
        Lane lane = piece.lane();
        long queued = 0;
        KernelProcess own = lane.thread().process();
        Timeline occupants = lane.host().kernel().occupants(lane.argument(piece.node()));
        int cpu =
                lane.argument(piece.node()) * graph.hosts().size() + lane.host().index();
        int first = occupants.entryAt(piece.start(), nearOccupants.get(cpu));
        nearOccupants.put(cpu, first);
        for (int i = first; i < occupants.size() && occupants.start(i) < piece.end(); i++) {
            if (occupants.first(i) < 0) {
                continue;
            }
            Lane other = graph.lane(lane.host(), occupants.first(i));
            long from = Math.max(piece.start(), occupants.start(i));
            long duration = Math.min(piece.end(), occupants.end(i)) - from;
            if (other.thread().process() != own && other.owners().valueAt(from) == Spans.NONE) {
                add(Delay.NEIGHBOUR, PROCESS, other.index(), duration);
            } else {
                queued += duration;
            }
        }
        add(Delay.CPU_QUEUE, PROCESS, lane.index(), queued);
    }

    private void addDisk(PathWalker piece) {
        Lane lane = piece.lane();
        add(Delay.DISK, LINK, lane.extra(piece.node()), piece.duration());
        BlockRequests requests = lane.host().kernel().blockRequests();
        int request = lane.argument(piece.node());
        int ahead = request < 0 ? -1 : requests.largestAhead(request);
        if (ahead >= 0 && requests.issuer(ahead) >= 0) {
            add(
                    Delay.DISK_QUEUE,
                    THREAD,
                    graph.lane(lane.host(), requests.issuer(ahead)).index(),
                    piece.duration());
        }
    }

    private void add(Delay delay, int table, int id, long duration) {
        long key = (long) delay.ordinal() << 40 | (long) table << 32 | id;
        int number = byKey.getOrDefault(key, -1);
        if (number < 0) {
            number = blames.id(name(key));
            byKey.put(key, number);
        }
        sums.blame(number, duration);
    }

    private Blame name(long key) {
        int id = (int) key;
        String culprit =
                switch ((int) (key >>> 32 & 0xFF)) {
                    case LINK -> graph.link(id).resource();
                    case PROCESS -> graph.lane(id).thread().processName();
                    case PEER -> peer(graph.lane(id));
                    case THREAD -> graph.lane(id).thread().name();
                    case SPAN -> graph.spans().service(id) + " " + graph.spans().operation(id);
                    case OPERATION -> graph.spans().name(id) + " spans";
                    case LIMIT -> graph.limit(id).label();
                    default -> Unknown.of(id).description();
                };
        return new Blame(DELAYS[(int) (key >>> 40)], culprit);
    }

    /** A caller and its callee may well have one name. */
    private String peer(Lane lane) {
        int pid = lane.thread().process().pid();
        return lane.thread().processName()
                + (pid < 0 ? "" : " (pid " + pid + ")")
                + (graph.hosts().size() == 1 ? "" : " on " + lane.host().name());
    }
}

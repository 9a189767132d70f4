package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.LongIntHashMap;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.Timeline;

/** Names and numbers the {@link Reason} of a link or of a state. For one thread at a time. */
final class ReasonTable {
    /** The processes of {@code spanwake record} and LTTng. */
    private static final Pattern RECORDER = Pattern.compile("spanwake|lttng(-.*)?");

    private static final int NONE = -1;

    /** Beside the delays, what a key may stand for. */
    private static final int LINK = Delay.values().length;

    private static final int ID_BITS = 29;

    private final MergedGraph graph;
    private final Interner<Reason> reasons = new Interner<>();
    private final LongIntHashMap byKey = new LongIntHashMap();
    private final int computing = reasons.id(new Reason(Delay.CPU, "", ""));
    private final int sleeping = reasons.id(new Reason(Delay.SLEEP, "", ""));
    private final int waking = reasons.id(new Reason(Delay.CPU_WAIT, "", ""));

    private final CpuOccupants occupants;

    /** By host and CPU: its occupants, and where the last look at them ended. */
    private @Nullable Timeline[] timelines = {};

    private int[] nearOccupants = {};

    private long end;

    ReasonTable(MergedGraph graph, CpuOccupants occupants) {
        this.graph = graph;
        this.occupants = occupants;
    }

    Reason get(int number) {
        return reasons.get(number);
    }

    /** Until when the reason that {@link #ofState} last gave lasts. */
    long end() {
        return end;
    }

    int ofLink(int id) {
        int known = known(LINK, id, 0);
        return known != NONE ? known : add(LINK, id, 0, reason(graph.link(id)));
    }

    private static Reason reason(Link link) {
        Resource resource = link.waitsFor();
        String culprit =
                switch (resource.kind()) {
                    case NONE -> link.resource();
                    case THREAD ->
                        "the thread " + resource.name() + " may have held a lock or run a task of the request";
                    default -> resource.name();
                };
        return new Reason(DelayRules.of(resource), culprit, link.detail());
    }

    int ofWorker(Lane thread) {
        return number(Delay.QUEUE, thread.index(), 0);
    }

    int ofState(PathCursor piece, Delay delay, long time) {
        end = piece.end();
        return switch (delay) {
            case CPU -> computing;
            case SLEEP -> sleeping;
            case CPU_WAIT -> ofOccupant(piece.lane(), piece.lane().cpu(piece.node()), time);
            case THROTTLING -> number(delay, piece.lane().limit(piece.node()), 0);
            case DISK -> ofDisk(piece.lane(), piece.node());
            case MEMORY ->
                number(
                        delay,
                        piece.lane().index(),
                        requireNonNull(piece.stall()).ordinal());
            case OWN_TIME -> reasons.id(new Reason(delay, graph.spans().label(piece.owner()), ""));
            case LOST_EVENTS, UNKNOWN -> number(delay, piece.whyUnknown().ordinal(), 0);
            default -> ofLink(piece.lane().link(piece.node()));
        };
    }

    private int ofOccupant(Lane lane, int cpu, long time) {
        if (cpu < 0) {
            return waking;
        }
        int place = cpu * graph.hosts().size() + lane.host().index();
        if (place >= timelines.length) {
            timelines = Arrays.copyOf(timelines, place + 1);
            nearOccupants = Arrays.copyOf(nearOccupants, place + 1);
        }
        Timeline timeline = timelines[place];
        if (timeline == null) {
            timeline = occupants.of(lane.host(), cpu);
            timelines[place] = timeline;
        }
        int entry = timeline.entryAt(time, nearOccupants[place]);
        nearOccupants[place] = entry;
        end = Math.min(end, timeline.end(entry));
        int occupant = timeline.first(entry);
        if (occupant < 0) {
            return waking;
        }
        Lane other = graph.lane(lane.host(), occupant);
        boolean own = other.thread().process() == lane.thread().process();
        return number(own ? Delay.CPU_QUEUE : Delay.NEIGHBOUR, other.index(), 0);
    }

    private int ofDisk(Lane lane, int node) {
        BlockRequests requests = lane.host().kernel().blockRequests();
        int request = lane.blockRequest(node);
        int ahead = request < 0 ? NONE : requests.largestAhead(request);
        int issuer = ahead < 0 ? NONE : requests.issuer(ahead);
        return number(
                Delay.DISK,
                lane.link(node),
                issuer < 0 ? 0 : graph.lane(lane.host(), issuer).index() + 1);
    }

    private int number(Delay delay, int id, int more) {
        int known = known(delay.ordinal(), id, more);
        return known != NONE ? known : add(delay.ordinal(), id, more, reason(delay, id, more));
    }

    private Reason reason(Delay delay, int id, int more) {
        return switch (delay) {
            case NEIGHBOUR -> neighbour(graph.lane(id).thread());
            case CPU_QUEUE -> new Reason(delay, graph.lane(id).thread().processName(), "");
            case QUEUE -> new Reason(delay, graph.lane(id).thread().name(), "");
            case THROTTLING -> new Reason(delay, graph.limit(id).label(), "");
            case DISK ->
                new Reason(
                        delay,
                        graph.link(id).resource(),
                        more == 0 ? "" : graph.lane(more - 1).thread().name());
            case MEMORY ->
                new Reason(
                        delay,
                        graph.lane(id).thread().processName(),
                        MemoryStall.ALL.get(more).description());
            default -> new Reason(delay, UnknownReason.of(id).description(), "");
        };
    }

    private Reason neighbour(KernelThread thread) {
        Delay delay = graph.isPartner(thread.process())
                ? Delay.CPU_QUEUE
                : RECORDER.matcher(thread.processName()).matches() ? Delay.CPU_WAIT : Delay.NEIGHBOUR;
        return new Reason(delay, thread.processName(), "");
    }

    private static long key(int kind, int id, int more) {
        return ((long) kind << ID_BITS | id) << ID_BITS | more;
    }

    private int known(int kind, int id, int more) {
        return byKey.getOrDefault(key(kind, id, more), NONE);
    }

    private int add(int kind, int id, int more, Reason reason) {
        int number = reasons.id(reason);
        byKey.put(key(kind, id, more), number);
        return number;
    }
}

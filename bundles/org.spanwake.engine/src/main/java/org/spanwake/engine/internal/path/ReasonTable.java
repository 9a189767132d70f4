package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.LongIntHashMap;
import java.util.Arrays;
import java.util.Comparator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the {@link Reason} of a link or a state, as a number. Each reason's text is built once. Not thread-safe. */
final class ReasonTable {
    /** The processes of {@code spanwake record} and LTTng. */
    private static final Pattern RECORDER = Pattern.compile("spanwake|lttng(-.*)?");

    private static final int NONE = -1;

    /** The kind of key that stands for a link. The other kinds are the ordinals of the delays. */
    private static final int LINK = Delay.values().length;

    private static final int ID_BITS = 29;

    private final MergedGraph graph;
    private final Interner<Reason> reasons = new Interner<>();
    private final LongIntHashMap byKey = new LongIntHashMap();
    private final int cpuReason = reasons.id(new Reason(Delay.CPU, "", ""));
    private final int sleepReason = reasons.id(new Reason(Delay.SLEEP, "", ""));
    private final int cpuWaitReason = reasons.id(new Reason(Delay.CPU_WAIT, "", ""));

    private final CpuOccupants occupants;

    // By CPU and host: the timeline of its occupants, and where to start the next search in that.
    private @Nullable Timeline[] timelines = {};
    private int[] occupantHints = {};

    private long end;

    ReasonTable(MergedGraph graph, CpuOccupants occupants) {
        this.graph = graph;
        this.occupants = occupants;
    }

    Reason get(int number) {
        return reasons.get(number);
    }

    /** When the reason that {@link #ofState} last returned stops applying. */
    long end() {
        return end;
    }

    int ofLink(int id) {
        long key = key(LINK, id, 0);
        int number = byKey.getOrDefault(key, NONE);
        return number != NONE ? number : add(key, reason(graph.link(id)));
    }

    private static Reason reason(Link link) {
        Resource resource = link.waitsFor();
        String culprit = resource.kind() == Resource.Kind.NONE ? link.resource() : resource.name();
        return new Reason(DelayRules.of(resource), culprit, link.detail());
    }

    int ofWorker(Lane thread) {
        return number(Delay.QUEUE, thread.index(), 0);
    }

    int ofState(PathCursor cursor, Delay delay, long time) {
        end = cursor.end();
        return switch (delay) {
            case CPU -> cpuReason;
            case SLEEP -> sleepReason;
            case CPU_WAIT -> ofOccupant(cursor.lane(), cursor.node(), time);
            case THROTTLING ->
                number(
                        delay,
                        cursor.lane().limit(cursor.node()),
                        cursor.lane().cpuWait(cursor.node()) == CpuWait.THROTTLED_BY_PROBE ? 1 : 0);
            case DISK -> ofDisk(cursor.lane(), cursor.node());
            case MEMORY -> ofStall(cursor.lane(), requireNonNull(cursor.stall()));
            case OWN_TIME -> reasons.id(new Reason(delay, graph.spans().label(cursor.owner()), ""));
            case LOST_EVENTS, UNKNOWN -> number(delay, cursor.whyUnknown().ordinal(), 0);
            default -> ofLink(cursor.lane().link(cursor.node()));
        };
    }

    private int ofOccupant(Lane lane, int node, long time) {
        int cpu = lane.cpu(node);
        if (cpu < 0) {
            return cpuWaitReason;
        }
        int slot = cpu * graph.hosts().size() + lane.host().index();
        if (slot >= timelines.length) {
            timelines = Arrays.copyOf(timelines, slot + 1);
            occupantHints = Arrays.copyOf(occupantHints, slot + 1);
        }
        Timeline timeline = timelines[slot];
        if (timeline == null) {
            timeline = occupants.of(lane.host(), cpu);
            timelines[slot] = timeline;
        }
        int entry = timeline.entryAt(time, occupantHints[slot]);
        occupantHints[slot] = entry;
        end = Math.min(end, timeline.end(entry));
        int occupant = timeline.first(entry);
        if (occupant < 0) {
            return cpuWaitReason;
        }
        Lane other = graph.lane(lane.host(), occupant);
        if (lane.cpuWait(node) == CpuWait.PREEMPTED_OR_THROTTLED) {
            return number(Delay.UNCLEAR_CPU_WAIT, lane.index(), other.index());
        }
        boolean sameProcess = other.thread().process() == lane.thread().process();
        return number(sameProcess ? Delay.CPU_QUEUE : Delay.NEIGHBOUR, other.index(), 0);
    }

    private int ofDisk(Lane lane, int node) {
        BlockRequests requests = lane.host().kernel().blockRequests();
        int request = lane.blockRequest(node);
        int ahead = request < 0 ? NONE : requests.largestAhead(request);
        int issuer = ahead < 0 ? NONE : requests.issuer(ahead);
        int issuerId = issuer < 0 ? 0 : graph.lane(lane.host(), issuer).index() + 1;
        return number(Delay.DISK, lane.link(node), issuerId);
    }

    private int ofStall(Lane lane, MemoryStall stall) {
        return number(Delay.MEMORY, lane.index(), stall.ordinal());
    }

    private int number(Delay delay, int id, int detailId) {
        long key = key(delay.ordinal(), id, detailId);
        int number = byKey.getOrDefault(key, NONE);
        return number != NONE ? number : add(key, reason(delay, id, detailId));
    }

    /** Builds a reason from the numbers of its culprit and its detail, whose meaning depends on the delay. */
    private Reason reason(Delay delay, int id, int detailId) {
        if (delay == Delay.NEIGHBOUR) {
            return neighbour(graph.lane(id).thread());
        }
        String culprit =
                switch (delay) {
                    case CPU_QUEUE, MEMORY -> graph.lane(id).thread().processName();
                    case QUEUE -> graph.lane(id).thread().name();
                    case THROTTLING -> graph.limit(id).label();
                    case UNCLEAR_CPU_WAIT -> throttledCgroup(graph.lane(id));
                    case DISK -> graph.link(id).resource();
                    default -> UnknownReason.of(id).description();
                };
        String detail =
                switch (delay) {
                    case DISK ->
                        detailId == 0 ? "" : graph.lane(detailId - 1).thread().name();
                    case QUEUE -> graph.lane(id).role();
                    case THROTTLING -> detailId == 1 ? Reason.MEASURED : "";
                    case UNCLEAR_CPU_WAIT -> graph.lane(detailId).thread().processName();
                    case MEMORY -> MemoryStall.ALL.get(detailId).description();
                    default -> "";
                };
        return new Reason(delay, culprit, detail);
    }

    private static String throttledCgroup(Lane lane) {
        return lane.host()
                .cgroups()
                .holding(lane.thread().firstCarrier())
                .filter(CgroupLog.Group::wasThrottled)
                .map(CgroupLog.Group::name)
                .max(Comparator.comparingInt(String::length))
                .orElse("");
    }

    /** The reason for waiting behind another process. Callers, dependencies and the recorder are not neighbours. */
    private Reason neighbour(KernelThread thread) {
        String process = thread.processName();
        if (graph.isPartner(thread.process())) {
            return new Reason(Delay.CPU_QUEUE, process, "");
        }
        return new Reason(RECORDER.matcher(process).matches() ? Delay.CPU_WAIT : Delay.NEIGHBOUR, process, "");
    }

    private static long key(int kind, int id, int detailId) {
        return ((long) kind << ID_BITS | id) << ID_BITS | detailId;
    }

    private int add(long key, Reason reason) {
        int number = reasons.id(reason);
        byKey.put(key, number);
        return number;
    }
}

package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Gives the pieces of a path their causes, which splits some and joins others. For one thread at a time. */
public final class PathSegments {
    private final MergedGraph graph;
    private final PathCursor piece;
    private final BlameClassifier blames;
    private int flags;

    public PathSegments(MergedGraph graph) {
        this.graph = graph;
        this.piece = new PathCursor(graph);
        this.blames = new BlameClassifier(graph);
    }

    public List<Segment> of(int span) {
        return of(span, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** The segments of the part of a span between two times. */
    public List<Segment> of(int span, long from, long to) {
        List<Segment> segments = new ArrayList<>();
        flags = graph.spans().flags(span);
        for (piece.walk(span, from, to); piece.next(); ) {
            SpanFlag flag = piece.flag();
            flags |= flag == null ? 0 : flag.bit();
            Timeline finer = finerTimeline();
            for (long start = piece.start(); start < piece.end(); ) {
                long end = finer == null ? piece.end() : Math.min(piece.end(), nextChange(finer, start));
                append(segments, segment(start, end));
                start = end;
            }
        }
        return segments;
    }

    /** The flags of the span and of the segments that were last asked for, as outputs spell them. */
    public String quality() {
        return SpanFlag.describe(flags);
    }

    /** A running thread's calls, and the occupants of a preempted thread's CPU, change within one node. */
    private @Nullable Timeline finerTimeline() {
        return switch (piece.state()) {
            case RUNNING -> piece.lane().thread().calls();
            case PREEMPTED ->
                piece.lane().host().kernel().occupants(piece.lane().cpu(piece.node()));
            default -> null;
        };
    }

    private long nextChange(Timeline finer, long time) {
        int entry = finer.entryAt(time);
        if (piece.state() != State.PREEMPTED || finer.first(entry) < 0) {
            return finer.end(entry);
        }
        Timeline occupantsOwners = piece.lane().host().owners().of(finer.first(entry));
        return Math.min(finer.end(entry), occupantsOwners.end(occupantsOwners.entryAt(time)));
    }

    private static void append(List<Segment> segments, Segment next) {
        int last = segments.size() - 1;
        if (last >= 0 && segments.get(last).continuesAs(next)) {
            segments.set(last, segments.get(last).until(next.end()));
        } else {
            segments.add(next);
        }
    }

    private Segment segment(long start, long end) {

        return new Segment(
                start,
                end,
                piece.state(),
                piece.hasLane() ? piece.lane() : null,
                piece.owner(),
                piece.isBlockedByRequest(),
                piece.firstWait(),
                piece.isUncertain(),
                piece.isPaused(),
                detail(start),
                blames.get(blames.of(piece, start)),
                piece.behind());
    }

    private StateDetail detail(long time) {
        if (piece.state() == State.UNKNOWN && piece.whyUnknown() == UnknownReason.INFERRED) {
            return new StateDetail.OwnTime(
                    graph.spans().service(piece.owner()), graph.spans().operation(piece.owner()));
        }
        if (piece.state() == State.UNKNOWN && piece.whyUnknown() != UnknownReason.OTHER_INTERRUPT) {
            return new StateDetail.Unexplained(piece.whyUnknown(), "");
        }
        Lane lane = piece.lane();
        KernelHistory kernel = lane.host().kernel();
        int node = piece.node();
        return switch (piece.state()) {
            case RUNNING, TIMER -> lane.isLink(piece.node()) ? new StateDetail.Call("", "") : call(lane, time);
            case INTERRUPT -> new StateDetail.Interrupt(lane.interrupt(node));
            case PREEMPTED -> {
                int occupant = kernel.occupants(lane.cpu(node)).valueAt(time);
                yield new StateDetail.Preemption(
                        lane.cpu(node),
                        party(lane.host(), occupant, time),
                        occupant == KernelHistory.IDLE,
                        lane.cpuWait(node) == CpuWait.PREEMPTED_OR_THROTTLED);
            }
            case THROTTLED ->
                new StateDetail.Throttling(
                        graph.limit(lane.limit(node)).period(), lane.cpuWait(node) == CpuWait.THROTTLED_BY_IDLE_CPU);
            case DISK ->
                disk(lane, lane.blockRequest(node), graph.link(lane.link(node)).resource(), time);
            case NETWORK -> new StateDetail.Network(graph.link(lane.link(node)).resource(), lane.isSenderTraced(node));
            case UNKNOWN -> new StateDetail.Unexplained(UnknownReason.OTHER_INTERRUPT, lane.interrupt(node));
        };
    }

    private static StateDetail.Call call(Lane lane, long time) {
        if (lane.isRoute()) {
            return new StateDetail.Call("", "");
        }
        int entry = lane.thread().calls().entryAt(time);
        KernelHistory kernel = lane.host().kernel();
        return new StateDetail.Call(kernel.callName(lane.thread(), entry), kernel.callFile(lane.thread(), entry));
    }

    private StateDetail disk(Lane lane, int request, String device, long time) {
        int hop = piece.hops();
        while (hop > 0
                && piece.link(hop).kind() == Wait.IO
                && call(piece.laneAt(hop), time).name().isEmpty()) {
            hop--;
        }
        BlockRequests requests = lane.host().kernel().blockRequests();
        int largest = request < 0 ? -1 : requests.largestAhead(request);
        return new StateDetail.Disk(
                device,
                call(piece.laneAt(hop), time),
                hop == piece.hops() ? "" : lane.thread().name(),
                request < 0 ? 0 : requests.countAhead(request),
                largest < 0 ? null : party(lane.host(), requests.issuer(largest), requests.issued(largest)));
    }

    private StateDetail.@Nullable Party party(Host host, int thread, long time) {
        if (thread < 0) {
            return null;
        }
        Lane lane = graph.lane(host, thread);
        int span = lane.owners().valueAt(time);
        return new StateDetail.Party(
                lane.thread().name(),
                lane.thread().tid(),
                span == Spans.NONE ? "" : graph.spans().operation(span),
                span == Spans.NONE ? "" : graph.spans().traceId(span));
    }
}

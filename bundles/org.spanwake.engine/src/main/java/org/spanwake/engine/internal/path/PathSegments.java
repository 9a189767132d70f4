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
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.Timeline;

/** Turns a span's path into the {@link Segment}s that outputs show, splitting and joining pieces. Not thread-safe. */
public final class PathSegments {
    private final MergedGraph graph;
    private final PathCursor cursor;
    private final BlameClassifier classifier;
    private int flags;

    public PathSegments(MergedGraph graph) {
        this(new PathCursor(graph));
    }

    public PathSegments(PathCursor cursor) {
        this.graph = cursor.graph();
        this.cursor = cursor;
        this.classifier = new BlameClassifier(graph, CpuOccupants.BY_THREAD, Stacks.NONE);
    }

    public List<Segment> of(int span) {
        return of(span, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** The segments of the part of a span between two times. */
    public List<Segment> of(int span, long from, long to) {
        List<Segment> segments = new ArrayList<>();
        flags = graph.spans().flags(span);
        for (cursor.walk(span, from, to); cursor.next(); ) {
            SpanFlag flag = cursor.flag();
            flags |= flag == null ? 0 : flag.bit();
            Timeline finer = finerTimeline();
            for (long start = cursor.start(); start < cursor.end(); ) {
                long end = finer == null ? cursor.end() : Math.min(cursor.end(), nextChange(finer, start));
                append(segments, segment(start, end));
                start = end;
            }
        }
        return segments;
    }

    /** The flags of the span and the segments that {@link #of} last returned, as outputs spell them. */
    public String quality() {
        return SpanFlag.describe(flags);
    }

    /** What can change within the piece: a running thread's calls, or the occupants of the CPU that it waits for. */
    private @Nullable Timeline finerTimeline() {
        return switch (cursor.state()) {
            case RUNNING -> cursor.lane().thread().calls();
            case PREEMPTED ->
                cursor.lane().host().kernel().occupants(cursor.lane().cpu(cursor.node()));
            default -> null;
        };
    }

    /** When the call or the occupant next changes, or the span that the occupant works for. */
    private long nextChange(Timeline finer, long time) {
        int entry = finer.entryAt(time);
        if (cursor.state() != State.PREEMPTED || finer.first(entry) < 0) {
            return finer.end(entry);
        }
        Host host = cursor.lane().host();
        Timeline occupantSpans = host.owners().of(host.kernel().actor(finer.first(entry), time));
        long end = Math.min(finer.end(entry), occupantSpans.end(occupantSpans.entryAt(time)));
        if (!host.kernel().hasUserThreads()) {
            return end;
        }
        Timeline states = host.kernel().threads().get(finer.first(entry)).states();
        return Math.min(end, states.end(states.entryAt(time)));
    }

    private static void append(List<Segment> segments, Segment next) {
        int last = segments.size() - 1;
        if (last >= 0 && segments.get(last).canJoin(next)) {
            segments.set(last, segments.get(last).withEnd(next.end()));
        } else {
            segments.add(next);
        }
    }

    private Segment segment(long start, long end) {
        return new Segment(
                start,
                end,
                cursor.state(),
                cursor.hasLane() ? cursor.lane() : null,
                cursor.owner(),
                cursor.isBlockedByRequest(),
                cursor.firstWait(),
                cursor.chain().uncertain,
                cursor.chain().pause,
                detail(start),
                classifier.get(classifier.of(cursor, start)),
                cursor.behind());
    }

    private StateDetail detail(long time) {
        if (cursor.state() == State.UNKNOWN && cursor.whyUnknown() == UnknownReason.INFERRED) {
            return new StateDetail.OwnTime(
                    graph.spans().service(cursor.owner()), graph.spans().operation(cursor.owner()));
        }
        if (cursor.state() == State.UNKNOWN && cursor.whyUnknown() != UnknownReason.OTHER_INTERRUPT) {
            return new StateDetail.Unexplained(cursor.whyUnknown(), "");
        }
        Lane lane = cursor.lane();
        int node = cursor.node();
        return switch (cursor.state()) {
            case RUNNING, TIMER -> lane.isLink(node) ? StateDetail.Call.NONE : call(lane, time);
            case INTERRUPT -> new StateDetail.Interrupt(lane.interrupt(node));
            case PREEMPTED -> {
                int cpu = lane.cpu(node);
                int occupant = lane.host().kernel().occupants(cpu).valueAt(time);
                boolean idle = occupant == KernelHistory.IDLE;
                boolean mayBeThrottling = lane.cpuWait(node) == CpuWait.PREEMPTED_OR_THROTTLED;
                yield new StateDetail.Preemption(cpu, party(lane.host(), occupant, time), idle, mayBeThrottling);
            }
            case THROTTLED ->
                new StateDetail.Throttling(graph.limit(lane.limit(node)).period(), lane.cpuWait(node));
            case DISK ->
                disk(lane, lane.blockRequest(node), graph.link(lane.link(node)).resource(), time);
            case NETWORK -> new StateDetail.Network(graph.link(lane.link(node)).resource(), lane.isSenderTraced(node));
            case UNKNOWN -> new StateDetail.Unexplained(UnknownReason.OTHER_INTERRUPT, lane.interrupt(node));
        };
    }

    private static StateDetail.Call call(Lane lane, long time) {
        if (lane.isRoute()) {
            return StateDetail.Call.NONE;
        }
        int entry = lane.thread().calls().entryAt(time);
        KernelHistory kernel = lane.host().kernel();
        return new StateDetail.Call(kernel.callName(lane.thread(), entry), kernel.callFile(lane.thread(), entry));
    }

    private StateDetail disk(Lane lane, int request, String device, long time) {
        // A helper thread, such as the journal's, is in no call. Name the call of the thread that waits for it.
        int hop = cursor.hops();
        while (hop > 0
                && cursor.link(hop).kind() == Wait.IO
                && call(cursor.laneAt(hop), time).name().isEmpty()) {
            hop--;
        }
        BlockRequests requests = lane.host().kernel().blockRequests();
        int largest = request < 0 ? -1 : requests.largestAhead(request);
        return new StateDetail.Disk(
                device,
                call(cursor.laneAt(hop), time),
                hop == cursor.hops() ? "" : lane.thread().name(),
                request < 0 ? 0 : requests.countAhead(request),
                largest < 0 ? null : party(lane.host(), requests.issuer(largest), requests.issued(largest)));
    }

    private StateDetail.@Nullable Party party(Host host, int thread, long time) {
        if (thread < 0) {
            return null;
        }
        Lane lane = graph.lane(host, thread);
        int span = host.spanOn(thread, time);
        String operation = span == Spans.NONE ? "" : graph.spans().operation(span);
        String traceId = span == Spans.NONE ? "" : graph.spans().traceId(span);
        return new StateDetail.Party(lane.thread().name(), lane.thread().tid(), operation, traceId);
    }
}

package org.spanwake.engine.internal.output.traces;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.SegmentCode;
import org.spanwake.engine.internal.path.SegmentRun;
import org.spanwake.engine.internal.path.WaitingSpan;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.LongWaits;

/** Adds a span's significant waits as spans below it. Each is added once, below the innermost span that waited. */
public final class WaitSpans implements ChildSpans {
    /** A wait is significant if it lasts at least 1/100 of its span, and at least {@link #LEAST_NANOS}. */
    private static final int LEAST_DIVISOR = 100;

    private static final long LEAST_NANOS = 100_000;

    /** What the segments of one wait have in common. */
    private record Key(String name, String resource, int blocker) {}

    private final Analysis analysis;
    private final PathAggregator<LongWaits> longWaits;
    private final PathSegments segments;
    private final PathCursor cursor;
    private final SegmentCode codes;
    private final WaitingSpan.Finder waitingSpans = new WaitingSpan.Finder();

    public WaitSpans(Analysis analysis) {
        this.analysis = analysis;
        this.longWaits = LongWaits.aggregator(analysis.graph(), LEAST_DIVISOR);
        // They take turns with one cursor.
        this.cursor = PathCursor.forShortWalks(analysis.graph());
        this.segments = new PathSegments(cursor);
        this.codes = new SegmentCode(cursor, analysis.stacks());
    }

    @Override
    public List<ExportedSpan> below(int span) {
        Spans spans = analysis.spans();
        long least = Math.max(LEAST_NANOS, spans.duration(span) / LEAST_DIVISOR);
        if (spans.thread(span) == Spans.NONE || spans.duration(span) < least) {
            return List.of();
        }
        List<ExportedSpan> waits = new ArrayList<>();
        for (LongWaits.Stretch stretch : longWaits.sum(span).atLeast(least)) {
            addWaits(span, segments.of(span, stretch.start(), stretch.end()), least, waits);
        }
        return waits;
    }

    private void addWaits(int span, List<Segment> path, long least, List<ExportedSpan> waits) {
        cursor.walk(span, path.get(0).start(), path.get(path.size() - 1).end());
        Map<Segment, Optional<Key>> keys = new IdentityHashMap<>();
        path.forEach(segment -> keys.put(segment, key(span, segment)));
        for (SegmentRun run : SegmentRun.split(path, (a, b) -> Objects.equals(keys.get(a), keys.get(b)))) {
            requireNonNull(keys.get(run.first()))
                    .filter(key -> run.duration() >= least)
                    .ifPresent(key -> waits.add(spanOf(span, key, run)));
        }
    }

    /** The wait that a segment belongs to. Empty if the span's thread is on a CPU, or if a span below it waits. */
    private Optional<Key> key(int span, Segment segment) {
        Link link = segment.link();
        State state = segment.state();
        if (link == null && (state == State.RUNNING || state == State.INTERRUPT)) {
            return Optional.empty();
        }
        for (boolean more = true; more && cursor.end() <= segment.start(); ) {
            more = cursor.next();
        }
        if (waitingSpans.find(cursor).span() != span) {
            return Optional.empty();
        }
        int blocker = segment.blockedByRequest() ? analysis.tree().root(segment.owner()) : Spans.NONE;
        // Throttling names the wait whatever links lead to it, and a device says more than the thread in between.
        boolean byState = link == null
                || state == State.THROTTLED
                || ((state == State.DISK || state == State.NETWORK)
                        && blocker == Spans.NONE
                        && link.kind() != Wait.LOCK
                        && link.kind() != Wait.QUEUE);
        return Optional.of(new Key(byState ? Words.id(state) : segment.waitKind(), segment.resource(), blocker));
    }

    private ExportedSpan spanOf(int span, Key key, SegmentRun run) {
        Spans spans = analysis.spans();
        Segment longest = Collections.max(run.segments(), Comparator.comparingLong(Segment::duration));
        List<Tag> tags = new ArrayList<>();
        run.timeBy(Segment::state)
                .forEach((state, nanos) -> tags.add(ExportedSpan.tag(Words.id(state) + "_ns", nanos)));
        Lane lane = longest.lane();
        tags.addAll(ExportedSpan.tags(
                "wait", longest.waitKind(),
                "resource", key.resource(),
                "thread", lane == null ? null : lane.thread().name(),
                "tid",
                        lane == null || lane.thread().isUserLevel()
                                ? null
                                : (long) lane.thread().tid(),
                "detail", longest.detail()));
        PathCode code = codes.walk(span, run.first().start()).until(run.first().start() + run.duration());
        tags.addAll(ExportedSpan.tags(
                "frame", analysis.stacks().frameId(code.stack()),
                "holder_frame", analysis.stacks().frameId(code.holderStack()),
                "lock_class", code.awaited().lockClass(),
                "pause_detail", code.pause()));
        List<Reference> links = List.of();
        if (key.blocker() != Spans.NONE) {
            String traceId = spans.traceId(key.blocker());
            tags.addAll(
                    ExportedSpan.tags("blocker_trace_id", traceId, "blocker_operation", spans.operation(key.blocker)));
            links = List.of(new Reference(spans.trace(key.blocker()), spans.id(longest.owner())));
        }
        long start = run.first().start();
        ExportedSpan.Content content = new ExportedSpan.Content(tags, List.of(), links);
        return ExportedSpan.added(analysis, span, key.name(), start, start + run.duration(), content);
    }
}

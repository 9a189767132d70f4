package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.ReverseLinks;

class PathPropertiesTest {
    private static final Set<UnknownReason> NOT_FOLLOWED =
            Set.of(UnknownReason.LOCK_HOLDER, UnknownReason.BETWEEN_THREADS);

    private static Analysis analyze(Lab lab) throws IOException {
        Path folder = lab.write(Files.createTempDirectory(Path.of("target"), "schedule"));
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            return pipeline.analysisOfTraces();
        }
    }

    @Property(tries = 100, seed = "1")
    void eachPathTilesItsSpanWhateverIsLostOrInferred(@ForAll long seed, @ForAll boolean lossy) throws IOException {
        Lab lab = new RandomSchedule(seed, true).lab;
        if (lossy) {
            lab.kernel.lose((int) (seed & 1), Lab.nanos(80.5), Lab.nanos(110.5));
            lab.user.lose(0, Lab.nanos(150.5), Lab.nanos(160.5));
        }
        Analysis analysis = analyze(lab);
        PathSegments segments = new PathSegments(analysis.graph());
        for (int span = 0; span < analysis.spans().size(); span++) {
            long reached = analysis.spans().start(span);
            for (Segment segment : segments.of(span)) {
                assertEquals(reached, segment.start());
                assertTrue(segment.duration() > 0);
                reached = segment.end();
            }
            assertEquals(analysis.spans().end(span), reached);
            PathTotals totals = PathTotals.aggregator(analysis.graph()).sum(span);
            assertEquals(
                    analysis.spans().duration(span),
                    State.ALL.stream().mapToLong(totals::in).sum());
            assertEquals(
                    analysis.spans().duration(span),
                    Cause.ALL.stream().mapToLong(totals::in).sum());
            assertEquals(analysis.spans().duration(span), totals.own() + totals.blocked() + totals.unowned());
        }
    }

    @Property(tries = 100, seed = "2")
    void thePathFromTheMergedGraphIsTheOneComputedAlone(@ForAll long seed) throws IOException {
        RandomSchedule schedule = new RandomSchedule(seed, false);
        Analysis analysis = analyze(schedule.lab);
        Spans spans = analysis.spans();
        PathCursor piece = new PathCursor(analysis.graph());
        assertTrue(spans.size() > 0);
        for (int span : analysis.tree().inOrder().filter(spans::isWhole).toArray()) {
            int tid = analysis.graph().laneOf(span).thread().tid();
            for (piece.walk(span); piece.next(); ) {
                // The table follows a waker even into the time before it had anything to do with the sleeper.
                if (piece.state() == State.UNKNOWN && NOT_FOLLOWED.contains(piece.whyUnknown())) {
                    continue;
                }
                // The schedule lets CPUs idle at random, which is what throttling looks like.
                State state = piece.state() == State.THROTTLED ? State.PREEMPTED : piece.state();
                String found = state + " " + piece.lane().thread().tid() + " ";
                for (long time = Scenario.ms(piece.start()); time < Scenario.ms(piece.end()); time++) {
                    String expected = schedule.pathAt(tid, (int) time);
                    if (!expected.startsWith(found) && schedule.isBeforeRelay(tid, (int) time)) {
                        continue;
                    }
                    assertEquals(expected.substring(0, expected.lastIndexOf(' ') + 1), found, "at " + time);
                    int owner = Integer.parseInt(expected.substring(expected.lastIndexOf(' ') + 1)) - 1;
                    // A span that never ends may lose its thread, and the one around it is then the owner.
                    assertTrue(piece.owner() == owner || spans.has(owner, SpanFlag.NO_END), "at " + time);
                }
            }
        }
    }

    @Property(tries = 50, seed = "3")
    void whomARequestDelayedIsTheReverseOfWhoBlockedThem(@ForAll long seed) throws IOException {
        Analysis analysis = analyze(new RandomSchedule(seed, false).lab);
        Map<Integer, Map<Integer, Long>> forward = new HashMap<>();
        PathCursor piece = new PathCursor(analysis.graph());
        for (int request : analysis.tree().requests().toArray()) {
            for (piece.walk(request); piece.next(); ) {
                if (piece.behind() != Spans.NONE) {
                    forward.computeIfAbsent(analysis.tree().root(piece.behind()), r -> new HashMap<>())
                            .merge(request, piece.duration(), Long::sum);
                }
            }
        }
        ReverseLinks waiters = new ReverseLinks(analysis.graph());
        analysis.tree()
                .requests()
                .forEach(request -> assertEquals(forward.getOrDefault(request, Map.of()), waiters.delayedBy(request)));
    }
}

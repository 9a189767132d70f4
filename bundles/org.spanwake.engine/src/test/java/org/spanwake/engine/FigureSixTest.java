package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.store.Timeline;
import org.spanwake.engine.internal.totals.ReverseLinks;

/** The paper's figure 6: C holds a lock, A asks for it, then B. */
class FigureSixTest extends Scenario {
    private static final long LOCK = 0x100;

    static Lab story() {
        return new Lab()
                .threads("c", "a", "b")
                .run(1, 0, 1)
                .run(1, 1, 2)
                .run(1, 2, 3)
                .start(10, 0, 0xC, "C")
                .start(18, 1, 0xA, "A")
                .await(20, 1, LOCK, 2)
                .start(28, 2, 0xB, "B")
                .await(30, 2, LOCK, 2)
                .release(50, 0, LOCK, 2, 1)
                .end(51, 0, 0xC)
                .resume(52, 1, 2, 0)
                .release(70, 1, LOCK, 3, 2)
                .end(71, 1, 0xA)
                .resume(73, 2, 3, 0)
                .release(90, 2, LOCK, 0, 0)
                .end(91, 2, 0xB);
    }

    @Test
    void onPaper() throws IOException {
        analyze(story());
        assertPath("C", "10-51 running c for C");
        assertPath(
                "A",
                "18-20 running a for A",
                "20-50 running c for C (lock)",
                "50-52 preempted a for A",
                "52-71 running a for A");
        assertPath(
                "B",
                "28-30 running b for B",
                "30-50 running c for C (lock)",
                "50-52 preempted a for A (lock)",
                "52-70 running a for A (lock)",
                "70-73 preempted b for B",
                "73-91 running b for B");
        assertSharedOnce(span("A"), span("B"), span("C"));
        assertEquals(
                Map.of(span("A"), 30 * Lab.MS, span("B"), 20 * Lab.MS),
                new ReverseLinks(analysis.graph()).delayedBy(span("C")));
        assertEquals(Map.of(span("B"), 20 * Lab.MS), new ReverseLinks(analysis.graph()).delayedBy(span("A")));
    }

    @Test
    void withoutFutexCallsTheWakeUpsAloneGiveTheSamePath() throws IOException {
        analyze(story().without("syscall.*"));
        assertEquals(List.of(span("C"), span("A")), blockers(span("B")));
    }

    @Test
    void inTheRecording() throws IOException {
        analysis = Pipeline.analyze(
                List.of(Path.of(System.getProperty("spanwake.root"), "test-traces/mutex.tar.xz")), Progress.NONE);
        int[] spans = analysis.tree().inOrder().toArray();
        assertEquals(
                "CAB".repeat(5),
                IntStream.of(spans).mapToObj(analysis.spans()::operation).collect(Collectors.joining()));
        for (int round = 0; round < spans.length; round += 3) {
            assertEquals(List.of(), blockers(spans[round]));
            assertEquals(List.of(spans[round]), blockers(spans[round + 1]));
            assertEquals(List.of(spans[round], spans[round + 1]), blockers(spans[round + 2]));
            assertSharedOnce(spans[round + 1], spans[round + 2], spans[round]);
        }
    }

    private List<Integer> blockers(int span) {
        return new PathSegments(analysis.graph())
                .of(span).stream()
                        .filter(Segment::blockedByRequest)
                        .map(Segment::owner)
                        .distinct()
                        .toList();
    }

    /**
     * Where B is behind C, all three paths stand on the very nodes of C's lane, and B's lane has one link for them all.
     */
    private void assertSharedOnce(int a, int b, int c) {
        Lane lane = analysis.graph().laneOf(c);
        List<Segment> behindC = new PathSegments(analysis.graph())
                .of(b).stream().filter(s -> s.owner() == c).toList();
        long from = behindC.get(0).start();
        long to = behindC.get(behindC.size() - 1).end();
        assertTrue(to - from > 10 * Lab.MS);
        List<Integer> nodes = IntStream.rangeClosed(
                        lane.nodes().entryAt(from), lane.nodes().entryAt(to - 1))
                .boxed()
                .toList();
        for (int span : List.of(a, b, c)) {
            List<Integer> visited = new ArrayList<>();
            for (PathCursor piece = new PathCursor(analysis.graph()).walk(span, from, to); piece.next(); ) {
                assertSame(lane, piece.lane());
                visited.add(piece.node());
            }
            assertEquals(nodes, visited);
        }
        Timeline waiter = analysis.graph().laneOf(b).nodes();
        assertEquals(waiter.entryAt(from), waiter.entryAt(to - 1));
        assertEquals(
                Map.of(a, to - from, b, to - from, c, to - from),
                new ReverseLinks(analysis.graph()).requestsSharing(new PathCursor(analysis.graph()).walk(b, from, to)));
    }

    @Test
    void throughThePublicApi() throws IOException {
        Spanwake.Span b = Spanwake.analyze(List.of(story().write(folder)))
                .spans()
                .filter(s -> s.operation().equals("B"))
                .findFirst()
                .orElseThrow();
        assertEquals(
                List.of("0".repeat(31) + "b", "0".repeat(15) + "b", "", "c", Lab.EPOCH + 28 * Lab.MS, 63 * Lab.MS),
                List.of(b.traceId(), b.spanId(), b.parentId(), b.service(), b.startNanos(), b.durationNanos()));
        assertEquals(
                20 * Lab.MS,
                b.path().stream()
                        .filter(s -> s.state().equals("running")
                                && s.thread().equals("c")
                                && s.waitKind().equals("lock")
                                && s.ownerTraceId().endsWith("c"))
                        .mapToLong(Spanwake.Step::durationNanos)
                        .sum());
    }
}

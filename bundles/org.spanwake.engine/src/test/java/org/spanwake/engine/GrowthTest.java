package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.carrotsearch.hppc.LongLongHashMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.spanwake.engine.GrowthShapes.Shape;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.traces.ExportedSpan;
import org.spanwake.engine.internal.output.traces.WaitSpans;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.HopFinder;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.QueuedBehind;
import org.spanwake.engine.internal.totals.RequestTable;
import org.spanwake.engine.internal.totals.ReverseLinks;
import org.spanwake.engine.internal.totals.WaitTotals;

/** The shortcuts that keep long queues and deep traces cheap give what a plain walk gives, and do save steps. */
class GrowthTest {
    private static final int SIZE = 70;

    @TempDir
    static Path folder;

    private static Analysis analyze(Shape shape, int size) throws IOException {
        Path recording = folder.resolve(shape + "-" + size);
        return Pipeline.analyze(
                List.of(Files.exists(recording) ? recording : GrowthShapes.write(shape, size, recording)),
                Progress.NONE);
    }

    private static List<Object> figures(PathTotals totals) {
        return List.of(
                totals.topBlocker(),
                State.ALL.stream().map(totals::in).toList(),
                Cause.ALL.stream().map(totals::in).toList(),
                Wait.ALL.stream().map(totals::in).toList(),
                List.of(totals.own(), totals.blocked(), totals.unowned(), totals.behind()),
                totals.byBlocker());
    }

    @ParameterizedTest
    @EnumSource
    void theTotalsOfEachSpanAndOfEachWaitAreThoseOfItsPath(Shape shape) throws IOException {
        Analysis analysis = analyze(shape, SIZE);
        PathAggregator<PathTotals> sharing = PathTotals.aggregator(analysis.graph());
        WaitTotals waits = new WaitTotals(analysis.graph());
        PathCursor cursor = new PathCursor(analysis.graph());
        for (int span : analysis.tree().inOrder().toArray()) {
            assertEquals(
                    figures(PathAggregator.addPlainly(new PathTotals(), cursor.walk(span))),
                    figures(sharing.sum(span)));
            long from = analysis.spans().start(span) + analysis.spans().duration(span) / 7;
            long to = from + analysis.spans().duration(span) / 2;
            assertEquals(
                    figures(PathAggregator.addPlainly(new PathTotals(), cursor.walk(span, from, to))),
                    figures(sharing.sum(span, from, to)));
            long reached = analysis.spans().start(span);
            for (WaitTotals.Row row : waits.of(span)) {
                assertEquals(reached, row.part().start());
                assertEquals(
                        figures(PathAggregator.addPlainly(
                                new PathTotals(),
                                cursor.walk(span, reached, row.part().end()))),
                        figures(row.totals()));
                reached = row.part().end();
            }
            assertEquals(analysis.spans().end(span), reached);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MUTEX", "FAIR_LOCK", "UNFAIR_LOCK", "CALLED_LOCK", "POOL", "WORKER", "CARRIER"})
    void theSummaryAndTheTableOfRequestsAddUpThePaths(Shape shape) throws IOException {
        Analysis analysis = analyze(shape, SIZE);
        Map<String, Long> byBlame = new HashMap<>();
        LongLongHashMap byBlocker = new LongLongHashMap();
        PathSegments segments = new PathSegments(analysis.graph());
        analysis.tree()
                .requests()
                .forEach(request -> segments.of(request).forEach(segment -> {
                    byBlame.merge(segment.blame().toString(), segment.duration(), Long::sum);
                    if (segment.behind() != Spans.NONE) {
                        byBlocker.addTo(analysis.tree().root(segment.behind()), segment.duration());
                    }
                }));
        assertEquals(
                byBlame, Summarizer.summarize(analysis, Progress.NONE).all().by(blame -> true, Blame::toString));
        assertEquals(
                byBlocker,
                new RequestTable(analysis.graph(), Progress.NONE)
                        .sum(IntStream.range(0, 3 * SIZE).toArray())
                        .byBlocker());
    }

    @ParameterizedTest
    @EnumSource(names = {"MUTEX", "FAIR_LOCK", "UNFAIR_LOCK", "POOL", "WORKER", "CARRIER", "THREAD_DEPTH"})
    void aPathIsSharedWithThoseThatAreOnItsThreadsAtTheSameTime(Shape shape) throws IOException {
        MergedGraph graph = analyze(shape, SIZE).graph();
        int centre = graph.spans().size() / 2;
        Map<Integer, Long> expected = new TreeMap<>();
        PathCursor other = new PathCursor(graph);
        for (PathCursor path = new PathCursor(graph).walk(centre); path.next(); ) {
            for (int request : graph.tree().requests().toArray()) {
                for (other.walk(request, path.start(), path.end()); other.next(); ) {
                    // A span shares nothing before it is current, or after.
                    if (other.lane() == path.lane() && graph.routeOf(request).ownerAt(other.start()) != Spans.NONE) {
                        expected.merge(request, other.duration(), Long::sum);
                    }
                }
            }
        }
        assertEquals(expected, new ReverseLinks(graph).requestsSharing(new PathCursor(graph).walk(centre)));
    }

    @ParameterizedTest
    @EnumSource(names = {"FAIR_LOCK", "UNFAIR_LOCK"})
    void aShortWalkGivesTheSameSegmentsInFewSteps(Shape shape) throws IOException {
        MergedGraph graph = analyze(shape, 300).graph();
        PathCursor jumping = PathCursor.forShortWalks(graph);
        for (int span = 0; span < graph.spans().size(); span += 7) {
            long from = graph.spans().start(span) + graph.spans().duration(span) / 10;
            long to = from + 5 * Lab.MS;
            assertEquals(new PathSegments(graph).of(span, from, to), new PathSegments(jumping).of(span, from, to));
            assertTrue(jumping.walk(span, from, to).next() && jumping.hops() < 30, jumping.hops() + " hops");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MUTEX", "FAIR_LOCK", "WORKER", "CARRIER"})
    void anExportFindsTheOneSlowTurnInAQueue(Shape shape) throws IOException {
        // The first turn that is slow takes 11 ms, the others 1 ms, and a whole wait 310 ms.
        Analysis analysis = analyze(shape, 300);
        List<ExportedSpan> waits = new WaitSpans(analysis).below(300);
        assertEquals(
                List.of(11L),
                waits.stream()
                        .filter(wait -> !wait.details().links().isEmpty())
                        .map(wait -> Math.round((wait.end() - wait.start()) / 1e6))
                        .toList());
        assertEquals(150, waits.get(waits.size() - 1).details().links().get(0).span());
    }

    @Test
    void theWaitInASocketIsBehindTheSlowestRequestAhead() throws IOException {
        Analysis analysis = analyze(Shape.SOCKET, 300);
        PathAggregator<QueuedBehind> queues = QueuedBehind.aggregator(analysis.graph());
        // The requests 150, 450 and 750 are slow, and each span's index is one less than its number.
        for (int span = 150; span < 900; span++) {
            if (span % 300 != 149) {
                QueuedBehind behind = QueuedBehind.of(
                        queues, analysis.spans(), span, analysis.queued().get(span));
                assertEquals((span - 150) / 300 * 300 + 149, behind.topBlocker(analysis.spans(), span));
            }
        }
    }

    @Test
    void aFindingForEachOfManyNamesIsRankedByItsTime() throws IOException {
        List<Finding> findings = Findings.of(Summarizer.summarize(analyze(Shape.NAMES, 1000), Progress.NONE));
        assertEquals(3000, findings.size());
        List<Long> lost = findings.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .map(Finding::timeLost)
                .toList();
        assertEquals(lost.stream().sorted(Comparator.reverseOrder()).toList(), lost);
    }

    @Test
    void aSpanIsBelowAllThatAreAboveItInADeepTrace() throws IOException {
        SpanTree tree = analyze(Shape.DEPTH, SIZE).tree();
        for (int span = 0; span < 3 * SIZE; span++) {
            for (int other = 0; other < 3 * SIZE; other++) {
                assertEquals(other < span, tree.isBelow(span, other));
            }
        }
    }

    @Test
    void theWantedThreadsOfADeepChainAreFoundWithFewLooks() throws IOException {
        MergedGraph graph = analyze(Shape.THREAD_DEPTH, SIZE).graph();
        int[] looks = {0};
        HopFinder finder = new HopFinder(lane -> {
            looks[0]++;
            return lane.index() == 100;
        });
        int pieces = 0;
        int found = 0;
        for (PathCursor path = new PathCursor(graph).walk(0); path.next(); pieces++) {
            int[] expected = IntStream.rangeClosed(0, path.hops())
                    .filter(hop -> path.laneAt(hop).index() == 100)
                    .toArray();
            assertArrayEquals(expected, finder.upTo(path, path.hops()).toArray());
            found += expected.length;
        }
        assertTrue(
                found > 0 && looks[0] < 3 * pieces,
                found + " found in " + looks[0] + " looks at " + pieces + " pieces");
    }

    /** Counts each piece and each sum that it is given. */
    private record Steps(long[] count) implements PathSum<Steps> {
        @Override
        public void add(PathCursor cursor) {
            count[0]++;
        }

        @Override
        public void addAll(Steps other) {
            count[0]++;
        }

        @Override
        public void addShared(Steps shared, PathCursor cursor, int hop) {
            count[0]++;
        }

        @Override
        public boolean needsEveryInferredSpan() {
            return false;
        }

        @Override
        public boolean isSameForWholeTrace() {
            return true;
        }
    }

    private static long steps(Analysis analysis) {
        long[] count = {0};
        PathAggregator<Steps> aggregator = new PathAggregator<>(analysis.graph(), () -> new Steps(count));
        analysis.tree().inOrder().forEach(span -> {
            long start = analysis.spans().start(span);
            aggregator.sumOfThread(span, start - Math.max(0, analysis.queued().get(span)), start);
            aggregator.sum(span);
        });
        return count[0];
    }

    /** Plain walks would take 18 times as many steps. Each further size of block adds a few to a wait. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "THREAD_DEPTH")
    void fourTimesTheSizeTakesLessThanEightTimesTheSteps(Shape shape) throws IOException {
        double ratio = (double) steps(analyze(shape, 300)) / steps(analyze(shape, SIZE));
        assertTrue(ratio < 8, "" + ratio);
    }
}

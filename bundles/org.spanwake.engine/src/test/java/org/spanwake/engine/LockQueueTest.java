package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.RequestTable;

/** Threads take one lock in turn, each for 2 ms, and then queue again at once. */
class LockQueueTest extends Scenario {
    private static final int THREADS = 150;
    private static final int TURNS = 3 * THREADS;

    enum Lock {
        /** All wait on one address, and the first in the queue is next. */
        MUTEX,
        /** Each parks on an address of its own, as in all below. */
        FAIR,
        /** As HotSpot's monitor: those who came during one round are the next, latest first. */
        MONITOR,
        RANDOM
    }

    private final Lab lab = new Lab();
    private final int[] spanOf = new int[THREADS + 1];

    /** Returns the span that holds the lock in each turn. */
    private List<Integer> queue(Lock lock) {
        IntUnaryOperator address = tid -> lock == Lock.MUTEX ? 64 : 64 * tid;
        IntStream.rangeClosed(1, THREADS).forEach(tid -> lab.thread(tid, 1, "t" + tid % 3));
        Arrays.setAll(spanOf, tid -> tid);
        lab.run(1, 0, 1).start(1.001, 0, 1, "op");
        List<Integer> waiting = new ArrayList<>();
        for (int tid = 2; tid <= THREADS; tid++) {
            double time = 1 + tid / 1000.0;
            // Two threads work for one request, and neither is blocked by the other.
            lab.run(time, 1, tid)
                    .start(time + 1e-4, 1, tid, tid == 70 ? 40 : 0, "op")
                    .await(time + 5e-4, 1, address.applyAsInt(tid), 2);
            waiting.add(tid);
        }
        Random random = new Random(1);
        List<Integer> holders = new ArrayList<>();
        for (int turn = 1, holder = 1; turn <= TURNS; turn++) {
            double time = 2 + 2 * turn;
            int cpu = (turn + 1) % 2;
            if (lock == Lock.MONITOR && turn % (THREADS - 1) == 1) {
                Collections.reverse(waiting);
            }
            int next = waiting.isEmpty() ? 0 : waiting.remove(lock == Lock.RANDOM ? random.nextInt(waiting.size()) : 0);
            holders.add(spanOf[holder]);
            lab.release(time, cpu, address.applyAsInt(next), next, 1 - cpu).end(time + 0.1, cpu, spanOf[holder]);
            if (turn + THREADS <= TURNS) {
                spanOf[holder] = turn + THREADS;
                lab.start(time + 0.2, cpu, spanOf[holder], "op").await(time + 0.3, cpu, address.applyAsInt(holder), 2);
                waiting.add(holder);
            } else {
                lab.sleep(time + 0.3, cpu);
            }
            if (next != 0) {
                lab.resume(time + 0.5, 1 - cpu, next, 0);
            }
            holder = next;
        }
        return holders;
    }

    @ParameterizedTest
    @EnumSource
    void everyWaiterIsBehindTheHolderOfEachTurn(Lock lock) throws IOException {
        List<Integer> holders = queue(lock);
        analyze(lab);
        Spans spans = analysis.spans();
        PathCursor walker = new PathCursor(analysis.graph());
        int checked = 0;
        for (int span = 0; span < spans.size(); span++) {
            for (int turn = 1; turn <= TURNS; turn++) {
                // The first span starts at 1.001 ms.
                long time = spans.start(0) + Lab.nanos(2 * turn + 0.5);
                if (walker.walk(span, time, time + 1).next()) {
                    assertEquals((long) holders.get(turn - 1), spans.id(walker.owner()), "turn " + turn);
                    assertEquals(
                            walker.isBlockedByRequest() ? walker.owner() : Spans.NONE, walker.behind(), "turn " + turn);
                    checked++;
                }
            }
        }
        assertTrue(checked > 50_000, "" + checked);
    }

    @ParameterizedTest
    @EnumSource
    void theSharedSumsOfALongQueueAreThoseOfEachPath(Lock lock) throws IOException {
        queue(lock);
        analyze(lab);
        GroupTotals summed = Summarizer.summarize(analysis, Progress.NONE).all();
        PathCursor walker = new PathCursor(analysis.graph());
        PathAggregator<PathTotals> sharing = PathTotals.aggregator(analysis.graph());
        List<PathTotals> paths = new ArrayList<>();
        for (int span = 0; span < analysis.spans().size(); span++) {
            PathTotals plain = PathAggregator.addPlainly(new PathTotals(), walker.walk(span));
            assertEquals(figures(plain), figures(sharing.sum(span)), "span " + span);
            if (analysis.tree().root(span) == span) {
                paths.add(plain);
            }
        }
        for (State state : State.ALL) {
            assertEquals(paths.stream().mapToLong(path -> path.in(state)).sum(), summed.in(state), state.name());
        }
        assertEquals(paths.stream().mapToLong(PathTotals::blocked).sum(), summed.blocked());
        RequestTable.Sum stored = new RequestTable(analysis.graph(), Progress.NONE)
                .sum(IntStream.range(0, paths.size()).toArray());
        assertEquals(
                List.of(
                        summed.nanos(),
                        paths.stream().mapToLong(PathTotals::behind).sum()),
                Stream.of(stored.bySpanName(), stored.byBlocker())
                        .map(times -> LongStream.of(times.values().toArray()).sum())
                        .toList());
        Map<String, Long> byBlame = new HashMap<>();
        PathSegments segments = new PathSegments(analysis.graph());
        analysis.tree()
                .requests()
                .forEach(request -> segments.of(request).stream()
                        .forEach(segment -> byBlame.merge(segment.blame().toString(), segment.duration(), Long::sum)));
        assertEquals(byBlame, summed.by(blame -> true, Blame::toString));
        assertEquals(
                "lock-contention",
                Findings.of(Summarizer.summarize(analysis, Progress.NONE))
                        .get(0)
                        .id());
        // A request holds the lock for one turn in 150.
        assertEquals(0.99, (double) summed.blocked() / summed.nanos(), 0.005);
    }

    private static List<Object> figures(PathTotals totals) {
        return List.of(
                State.ALL.stream().map(totals::in).toList(),
                Cause.ALL.stream().map(totals::in).toList(),
                Wait.ALL.stream().map(totals::in).toList(),
                List.of(totals.own(), totals.blocked(), totals.unowned()),
                totals.topBlocker(),
                totals.byBlocker());
    }
}

package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summarizer;
import org.spanwake.engine.internal.summary.Tally;

/** Threads take one mutex in turn, each for 2 ms, and then queue again at once. */
class LockQueueTest extends Scenario {
    private static final int THREADS = 150;
    private static final int ROUNDS = 3;

    @Test
    void theSharedSumsOfALongQueueAreThoseOfEachPath() throws IOException {
        Lab lab = new Lab();
        IntStream.rangeClosed(1, THREADS).forEach(tid -> lab.thread(tid, 1, "t" + tid % 3));
        lab.run(1, 0, 1).start(1.001, 0, 1, "op");
        for (int tid = 2; tid <= THREADS; tid++) {
            double time = 1 + tid / 1000.0;
            // Two threads work for one request, and neither is blocked by the other.
            lab.run(time, 1, tid)
                    .start(time + 1e-4, 1, tid, tid == 70 ? 40 : 0, "op")
                    .await(time + 5e-4, 1, 64, 2);
        }
        for (int turn = 1; turn <= THREADS * ROUNDS; turn++) {
            double time = 2 + 2 * turn;
            int cpu = (turn + 1) % 2;
            boolean last = turn == THREADS * ROUNDS;
            lab.release(time, cpu, 64, last ? 0 : turn % THREADS + 1, 1 - cpu).end(time + 0.1, cpu, turn);
            if (turn + THREADS <= THREADS * ROUNDS) {
                lab.start(time + 0.2, cpu, turn + THREADS, "op").await(time + 0.3, cpu, 64, 2);
            } else {
                lab.sleep(time + 0.3, cpu);
            }
            if (!last) {
                lab.resume(time + 0.5, 1 - cpu, turn % THREADS + 1, 0);
            }
        }
        analyze(lab);

        Tally summed = Summarizer.summarize(analysis, Progress.NONE).all();
        PathWalker walker = new PathWalker(analysis.graph());
        List<PathTotals> paths = analysis.tree()
                .requests()
                .mapToObj(request -> new PathTotals(analysis.graph(), walker, request))
                .toList();
        for (State state : State.ALL) {
            assertEquals(paths.stream().mapToLong(path -> path.in(state)).sum(), summed.in(state), state.name());
        }
        assertEquals(paths.stream().mapToLong(PathTotals::blocked).sum(), summed.blocked());
        assertEquals(
                paths.stream().mapToLong(path -> path.in(Wait.LOCK)).sum(),
                summed.blamedOn(blame -> blame.delay() == Delay.LOCK));
        // A request holds the lock for one turn in 150.
        assertEquals(0.99, (double) summed.blocked() / summed.nanos(), 0.005);
    }
}

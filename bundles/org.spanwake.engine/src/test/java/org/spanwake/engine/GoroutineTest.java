package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;

/** The request R is on the goroutine 1, and S on 2. */
class GoroutineTest extends Scenario {
    private static final int R = 1;
    private static final int S = 2;
    private static final int HELPER = 9;

    private final GoLab go = new GoLab();

    /** The seed of the fuzzer. */
    static GoLab everyKindOfEvent() {
        GoLab go = new GoLab().begin(5, 1, R, "R").begin(6, 2, S, "S").call(7, 8, 1, "syscall.write main.log");
        go.block(10, 1, "sync", "sync.(*Mutex).Lock main.buy").unblock(12, 2, R).start(13, 1, R);
        go.beginAssist(14, 2, "main.fill").preempt(16, 1, "main.sum").stopTheWorld(15, 18, 2, "GC mark termination");
        go.endAssist(19, 2)
                .start(20, 1, R)
                .block(21, 1, "sleep", "time.Sleep main.nap")
                .unblock(25, 1, R);
        go.block(22, 2, "network", "main.read")
                .unblock(26, 2, S)
                .start(27, 2, R)
                .start(28, 1, S);
        return go.finish(30, 2, R).finish(31, 1, S);
    }

    private void analyzeGo() throws IOException {
        go.write(folder);
        analyze();
    }

    private Finding firstFinding() {
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE)).get(0);
    }

    private void assertHeadlineHas(String part) {
        assertTrue(firstFinding().summary().contains(part), firstFinding().summary());
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 64_000_000_000L})
    void aMutexIsHeldByTheRequestThatUnlocksItAlsoInATimeNamespace(long shift) throws IOException {
        go.shift = shift;
        go.begin(5, 2, S, "S").begin(10, 1, R, "R").block(20, 1, "sync", "sync.(*Mutex).Lock shop.example/cart.Buy");
        go.unblock(50, 2, R).finish(51, 2, S).start(50.01, GoLab.NOBODY, R).finish(60, GoLab.NOBODY, R);
        analyzeGo();

        assertCauses("R", "10-20 cpu", "20-50 lock behind S", "50-60 cpu");
        assertHeadlineHas("for a mutex in cart.Buy (line 7), held by S");
        assertEquals(
                "http.(*conn).serve (#1)",
                analysis.graph().laneOf(span("R")).thread().label());
    }

    @Test
    void thePathGoesThroughAGoroutineWithNoSpan() throws IOException {
        go.begin(10, 1, R, "R").create(19.9, 1, HELPER, "main.fetch").block(20, 1, "chan receive", "main.serve");
        go.start(20.01, 1, HELPER).block(25, 1, "sleep", "time.Sleep main.fetch");
        go.unblock(45, 2, HELPER)
                .start(45.01, 2, HELPER)
                .unblock(50, 2, R)
                .end(50.01, 2)
                .start(50.02, 2, R);
        go.finish(60, 2, R);
        analyzeGo();

        assertCauses("R", "10-25 cpu", "25-45 sleep", "45-60 cpu");
    }

    @Test
    void aPreemptedGoroutineWaitsForItsPBehindTheRequestThatHasIt() throws IOException {
        go.begin(10, 1, R, "R")
                .preempt(20, 1, "main.sum")
                .begin(20.03, 1, S, "S")
                .finish(50, 1, S);
        go.start(50.02, 1, R).finish(60, 1, R);
        analyzeGo();

        assertCauses("R", "10-20 cpu", "20-50 carrier behind S", "50-60 cpu");
        assertHeadlineHas("for a P in shop");
    }

    @Test
    void whileTheWorldIsStoppedAReadyGoroutineIsPausedAndSoIsTheOneThatStoppedIt() throws IOException {
        go.begin(10, 1, R, "R").begin(10, 2, S, "S").stopTheWorld(19.9, 50, 2, "GC mark termination");
        go.preempt(20, 1, "main.sum").start(50.1, 1, R).finish(60, 1, R).finish(60, 2, S);
        analyzeGo();

        assertCauses("R", "10-20 cpu", "20-50 pause", "50-60 cpu");
        assertCauses("S", "10-20 cpu", "20-50 pause", "50-60 cpu");
        assertTrue(
                firstFinding().explanation().contains("GC mark termination"),
                firstFinding().explanation());
    }

    @Test
    void anAssistIsAPauseWithTheCodeThatAllocatedEvenIfItChangesThreads() throws IOException {
        go.begin(10, 1, R, "R").beginAssist(20, 1, "runtime.mallocgc main.fill").preempt(30, 1, "runtime.gcDrainN");
        go.start(35, 2, R).endAssist(50, 2).finish(60, 2, R);
        analyzeGo();

        assertCauses("R", "10-20 cpu", "20-50 pause", "50-60 cpu");
        assertHeadlineHas("assisted the garbage collector");
        assertHeadlineHas("main.fill");
    }

    @Test
    void aSystemCallIsTheKernelsAndHasItsStack() throws IOException {
        go.begin(10, 1, R, "R").call(19.9, 50.2, 1, "syscall.Fsync main.commit").finish(60, 1, R);
        go.lab.enter(19.95, 0, "fsync", 3).block(19.96, 0, "issue", 8).run(20, 0, Lab.UNINTERRUPTIBLE, 0);
        go.lab.irq(50, 0, () -> go.lab.block(50, 0, "complete", 8).wake(50, 0, 1, 0));
        go.lab.run(50.01, 0, 1).exit(50.1, 0, "fsync", 0);
        analyzeGo();

        assertCauses("R", "10-20 cpu", "20-50 disk", "50-60 cpu");
        assertHeadlineHas("main.commit");
    }

    @Test
    void aTraceOfAnUnknownVersionIsNamedAndItsSpansAreUnknown() throws IOException {
        go.version = "1.99";
        go.begin(10, 1, R, "R").finish(60, 1, R);
        analyzeGo();

        assertPath("R", "10-60 unknown");
        String note = analysis.counters().notes(Counter.UNUSED_GO_TRACES).get(0);
        assertTrue(note.matches(".*1-0.trace: .* of Go 1.99,.*"), note);
    }

    @Test
    void aGenerationThatIsCutOffIsNamedAndItsSpansAreUnknown() throws IOException {
        Path trace = go.begin(10, 1, R, "R").finish(60, 1, R).write(folder);
        Files.write(trace, Arrays.copyOf(Files.readAllBytes(trace), 80));
        analyze();

        assertPath("R", "10-60 unknown");
        assertEquals(1, analysis.counters().get(Counter.DAMAGED_GO_TRACES));
    }
}

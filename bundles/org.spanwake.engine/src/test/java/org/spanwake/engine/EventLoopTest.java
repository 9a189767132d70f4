package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** R sleeps on an event loop from 10 ms, and S may have the loop meanwhile. */
class EventLoopTest extends Scenario {
    private final Lab lab = new Lab().threads("loop", "poller").run(1, 0, 1);

    private void begin(double time, long id, String operation, int flags) {
        lab.emit(time, 0, "start", id, id, "0".repeat(16) + " " + flags + " " + operation);
        lab.emit(time + 1e-3, 0, "attach", id, id, String.valueOf(flags));
    }

    private void finish(double time, long id) {
        lab.emit(time - 1e-3, 0, "detach", 0, 0, "").emit(time, 0, "end", id, id, "0");
    }

    /** S has the loop from 20 ms to 60 ms. */
    private void blockLoop(int flags) {
        begin(5, 1, "R", flags);
        lab.emit(10, 0, "detach", 0, 0, "")
                .sleep(10.01, 0)
                .timerWakes(19.9, 0, 1)
                .run(19.9, 0, 1);
        begin(20, 2, "S", flags);
        finish(60, 2);
    }

    private void resume(double time, double due) throws IOException {
        lab.emit(time, 0, "attach", "%032x %016x 9".formatted(1, 1), time - due);
        finish(time + 5, 1);
        analyze(lab);
    }

    @Test
    void aTaskWaitsForTheLoopOnlyFromWhenItsTimerIsDue() throws IOException {
        blockLoop(1);
        resume(60.01, 45);
        assertCauses("R", "5-10 cpu", "10-45 sleep", "45-60 queue behind S", "60-65 cpu");
        assertTrue(segments("R").stream()
                .anyMatch(segment -> segment.blame().detail().equals("event loop")));
    }

    @Test
    void aBlockThatEndsBeforeTheTimerCostsNothing() throws IOException {
        blockLoop(1);
        lab.sleep(60.01, 0).timerWakes(81, 0, 1).run(81, 0, 1);
        resume(81.01, 80);
        assertCauses("R", "5-10 cpu", "10-81 sleep", "81-86 cpu");
    }

    @Test
    void aLoopThatSleepsPastATimerIsBlockedByWorkWithNoSpan() throws IOException {
        begin(5, 1, "R", 1);
        lab.emit(10, 0, "detach", 0, 0, "").sleep(10.01, 0).timerWakes(60, 0, 1).run(60, 0, 1);
        resume(60.01, 20);
        assertCauses("R", "5-10 cpu", "10-20 sleep", "20-60 queue", "60-65 cpu");
    }

    /** A thread starts R and then S, and goes back to each or not. A request's packet may have woken it for R. */
    @ParameterizedTest
    @CsvSource({"true, true, event loop", "true, false, ''", "false, true, ''"})
    void aThreadThatReadsRequestsAndTakesTurnsAtThemIsALoop(boolean reads, boolean goesBack, String role)
            throws IOException {
        lab.sleep(2, 0);
        if (reads) {
            lab.deliver(4, 0, 9, 5, 100, 10, 1);
        } else {
            lab.deliver(3, 1, 9, 5, 100, 10, 2).wake(4, 1, 1, 0).run(4, 0, 1);
        }
        begin(5, 1, "R", 1);
        if (goesBack) {
            lab.emit(10, 0, "detach", 0, 0, "");
            begin(11, 2, "S", 1);
            lab.emit(15, 0, "attach", 1, 1, "1");
        }
        lab.send(19, 0, 5, 9, 200, 10);
        finish(20, 1);
        if (goesBack) {
            lab.emit(21, 0, "attach", 2, 2, "1");
        } else {
            begin(21, 2, "S", 1);
        }
        finish(30, 2);
        analyze(lab);
        assertEquals(role, analysis.graph().laneOf(span("R")).role());
    }

    @Test
    void aLoopWhoseSwitchesAreNotSeenBlamesNobody() throws IOException {
        blockLoop(3);
        finish(65, 1);
        analyze(lab);
        assertCauses("R", "5-65 unknown");
    }
}

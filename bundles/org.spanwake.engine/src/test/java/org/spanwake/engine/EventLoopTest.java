package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** R sleeps on an event loop from 10 ms, and S may have the loop meanwhile. */
class EventLoopTest extends Scenario {
    private final Lab lab = new Lab().threads("loop").run(1, 0, 1);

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

    @Test
    void aLoopWhoseSwitchesAreNotSeenBlamesNobody() throws IOException {
        blockLoop(3);
        finish(65, 1);
        analyze(lab);
        assertCauses("R", "5-65 unknown");
    }
}

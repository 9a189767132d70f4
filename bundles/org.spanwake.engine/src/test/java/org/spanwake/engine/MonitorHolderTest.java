package org.spanwake.engine;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/**
 * W waits for a monitor from 15 to 60, when X wakes it. X arrives at 30, and gets a monitor from H at 40 by a timeout,
 * so no wake-up leads from X to H.
 */
class MonitorHolderTest extends StackScenario {
    private static final int H = 1;
    private static final int W = 2;
    private static final int X = 3;

    MonitorHolderTest() {
        request(10, 45, H, "H");
        request(14, 70, W, "W");
        request(29, 65, X, "X");
        lab.await(30, X - 1, 512, 0).timerWakes(40, X - 1, X).resume(40.01, X - 1, X, -110);
        lab.await(15, W - 1, 1024, 0).release(60, X - 1, 1024, W, W - 1).resume(60.01, W - 1, W, 0);
    }

    private void report(long monitorOfX) throws IOException {
        jfr.entered(29.9, 40.1, X, SERVE, "shop.Cart", monitorOfX, H);
        jfr.entered(14.9, 60.1, W, SERVE, "shop.Cart", 64, X);
        analyzeRecorded();
    }

    @Test
    void theReportsOfOneMonitorGiveItsHoldersInTurn() throws IOException {
        report(64);
        assertCauses("W", "14-15 cpu", "15-40 lock behind H", "40-60 lock behind X", "60-70 cpu");
    }

    @Test
    void theHolderOfAnotherMonitorIsNotBlamed() throws IOException {
        report(128);
        assertCauses("W", "14-15 cpu", "15-29 lock", "29-60 lock behind X", "60-70 cpu");
    }

    @Test
    void withNoReportTheFirstHolderCannotBeTold() throws IOException {
        analyze(lab);
        assertCauses("W", "14-15 cpu", "15-29 lock", "29-60 lock behind X", "60-70 cpu");
    }
}

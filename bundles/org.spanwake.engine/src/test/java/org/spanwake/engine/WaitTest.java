package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitTest extends Scenario {
    private static final int TIMED_OUT = -110;
    private final Lab lab = new Lab()
            .threads("w", "x", "y", "z")
            .run(1, 0, 1)
            .run(1, 1, 2)
            .run(1, 2, 3)
            .run(1, 3, 4);

    @Test
    void aMutexWaitFollowsABargingHolderAndNotItsEarlierSleep() throws IOException {
        lab.start(5, 1, 2, "X")
                .sleep(6, 3)
                .start(8, 2, 3, "Y")
                .await(9, 2, 64, 2)
                .start(10, 0, 1, "W")
                .await(12, 0, 64, 2);
        // Y is woken, but Z comes back from a sleep and takes the lock first.
        lab.release(20, 1, 64, 3, 2)
                .end(21, 1, 2)
                .timerWakes(22, 3, 4)
                .run(22, 3, 4)
                .start(23, 3, 4, "Z")
                .resume(24, 2, 3, 0)
                .await(25, 2, 64, 2);
        lab.release(40, 3, 64, 1, 0)
                .end(41, 3, 4)
                .resume(42, 0, 1, 0)
                .release(50, 0, 64, 3, 2)
                .end(51, 0, 1);
        analyze(lab.resume(52, 2, 3, 0).release(60, 2, 64, 0, 0).end(61, 2, 3));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-20 running x for X (lock)",
                "20-24 preempted y for Y (lock)",
                "24-25 running y for Y (lock)",
                "25-40 running z for Z (lock)",
                "40-42 preempted w for W",
                "42-51 running w for W");
    }

    @Test
    void aHolderThatSleepsIsTheCauseOfItsWaiters() throws IOException {
        lab.start(5, 1, 2, "X")
                .sleep(8, 1)
                .start(10, 0, 1, "W")
                .await(12, 0, 64, 2)
                .timerWakes(30, 1, 2)
                .run(30, 1, 2);
        analyze(lab.release(32, 1, 64, 1, 0)
                .end(33, 1, 2)
                .resume(34, 0, 1, 0)
                .release(39, 0, 64, 0, 0)
                .end(40, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-30 timer x for X (lock)",
                "30-32 running x for X (lock)",
                "32-34 preempted w for W",
                "34-40 running w for W");
    }

    private void parkWithRetries() {
        lab.start(10, 0, 1, "W")
                .await(12, 0, 512, 0)
                .timerWakes(13, 0, 1)
                .resume(13, 0, 1, TIMED_OUT)
                .await(13.1, 0, 512, 0);
        lab.timerWakes(21, 0, 1).resume(21, 0, 1, TIMED_OUT).await(21.1, 0, 512, 0);
    }

    @Test
    void timedParksWithRetriesAreOneLockWaitButASleepStaysATimer() throws IOException {
        parkWithRetries();
        lab.start(5, 1, 2, "X").release(40, 1, 512, 1, 0).end(41, 1, 2).resume(42, 0, 1, 0);
        analyze(lab.await(50, 0, 1024, 0)
                .timerWakes(80, 0, 1)
                .resume(80, 0, 1, TIMED_OUT)
                .end(81, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-40 running x for X (lock)",
                "40-42 preempted w for W",
                "42-50 running w for W",
                "50-80 timer w for W",
                "80-81 running w for W");
    }

    @Test
    void aParkedWaiterFollowsTheHolderBeforeALatecomer() throws IOException {
        parkWithRetries();
        lab.start(5, 1, 2, "X")
                .start(25, 2, 3, "Y")
                .await(26, 2, 768, 0)
                .release(30, 1, 768, 3, 2)
                .end(31, 1, 2);
        analyze(lab.resume(32, 2, 3, 0)
                .release(50, 2, 512, 1, 0)
                .end(51, 2, 3)
                .resume(52, 0, 1, 0)
                .end(60, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-30 running x for X (lock)",
                "30-32 preempted y for Y (lock)",
                "32-50 running y for Y (lock)",
                "50-52 preempted w for W",
                "52-60 running w for W");
        assertEquals(List.of("the lock's holder is uncertain", ""), List.of(detailAt("W", 15), detailAt("W", 40)));
    }

    @Test
    void beforeALatecomerThatNeverWaitedTheHolderIsUnknown() throws IOException {
        parkWithRetries();
        analyze(lab.start(30, 2, 3, "Y")
                .release(50, 2, 512, 1, 0)
                .end(51, 2, 3)
                .resume(52, 0, 1, 0)
                .end(60, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-30 unknown w for W (lock)",
                "30-50 running y for Y (lock)",
                "50-52 preempted w for W",
                "52-60 running w for W");
    }

    @Test
    void aPollIsFollowedButIsNoLock() throws IOException {
        lab.start(10, 0, 1, "W")
                .await(12, 0, 512, 0)
                .timerWakes(22, 0, 1)
                .resume(22, 0, 1, TIMED_OUT)
                .await(22.1, 0, 512, 0);
        analyze(lab.release(30, 1, 512, 1, 0).resume(31, 0, 1, 0).end(40, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-30 running x (other)",
                "30-31 preempted w for W",
                "31-40 running w for W");
    }

    @Test
    void workBetweenTwoWaitsKeepsThemApart() throws IOException {
        lab.start(10, 0, 1, "W")
                .await(12, 0, 512, 0)
                .timerWakes(20, 0, 1)
                .resume(20, 0, 1, TIMED_OUT)
                .await(25, 0, 512, 0);
        analyze(lab.release(30, 1, 512, 1, 0).resume(31, 0, 1, 0).end(40, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-20 timer w for W",
                "20-25 running w for W",
                "25-30 running x (other)",
                "30-31 preempted w for W",
                "31-40 running w for W");
    }

    @Test
    void aFanOutTakesTheChildThatFinishedLastAndItsQueue() throws IOException {
        lab.start(5, 2, 9, "foreign").start(10, 0, 1, "W").await(12, 0, 512, 0).start(13, 1, 2, 1, "quick");
        lab.end(20, 2, 9)
                .start(21, 2, 3, 1, "slow")
                .end(29, 1, 2)
                .release(30, 1, 512, 1, 0)
                .resume(30.1, 0, 1, 0)
                .await(30.2, 0, 512, 0);
        analyze(lab.end(49, 2, 3).release(50, 2, 512, 1, 0).resume(51, 0, 1, 0).end(60, 0, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-20 running y for foreign (queue)",
                "20-21 running y (queue)",
                "21-49 running y for slow (child)",
                "49-50 running y (child)",
                "50-51 preempted w for W",
                "51-60 running w for W");
    }

    @Test
    void aSafepointIsAPause() throws IOException {
        lab.thread(2, 1, "VM Thread").start(10, 0, 1, "W").await(12, 0, 512, 0);
        analyze(lab.release(30, 1, 512, 1, 0).resume(31, 0, 1, 0).end(40, 0, 1).sleep(50, 1));
        assertPath(
                "W",
                "10-12 running w for W",
                "12-30 running VM Thread (pause)",
                "30-31 preempted w for W",
                "31-40 running w for W");
    }
}

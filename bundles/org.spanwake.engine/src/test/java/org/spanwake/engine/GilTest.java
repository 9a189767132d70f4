package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.Delay;

/** Threads a, b and c run on CPUs 0, 1 and 2 for the requests A, B and C. A is the one that waits. */
class GilTest extends Scenario {
    private static final long CONDITION = 0x1028;
    private static final long SWITCH_CONDITION = 0x1080;
    private static final long OTHER_LOCK = 0x1098;
    private static final int TIMED_OUT = -110;

    private final Lab lab =
            new Lab().threads("a", "b", "c").run(1, 0, 1).run(1, 1, 2).run(1, 2, 3);

    private void begin(boolean announced) {
        for (int cpu = 0; cpu < 3; cpu++) {
            lab.emit(2, cpu, "start", cpu + 1, cpu + 1, "0".repeat(16) + " 1 " + (char) ('A' + cpu));
            lab.emit(2.001, cpu, "attach", cpu + 1, cpu + 1, "1");
        }
        if (announced) {
            lab.emit(3, 0, "runtime_lock", "%016x %016x the GIL".formatted(0x1000, 0x98), 0);
        }
    }

    private void finish(double time) throws IOException {
        for (int cpu = 0; cpu < 3; cpu++) {
            lab.emit(time, cpu, "end", cpu + 1, cpu + 1, "0");
        }
        analyze(lab);
    }

    private void await(double time, int cpu, long address) {
        futex(time, cpu, address, 137, 1).sleep(time, cpu);
    }

    private Lab release(double time, int cpu, long address, int tid, int target) {
        futex(time, cpu, address, 129, 0);
        return (tid == 0 ? lab : lab.wake(time, cpu, tid, target)).exit(time, cpu, "futex", tid == 0 ? 0 : 1);
    }

    private Lab futex(double time, int cpu, long address, int operation, int timeout) {
        return lab.event(
                time - 1e-5, cpu, "syscall_entry_futex", "uaddr", address, "op", operation, "val", 1, "utime", timeout);
    }

    private void timeOut(double time, int cpu) {
        lab.timerWakes(time, cpu, cpu + 1).resume(time + 1e-3, cpu, cpu + 1, TIMED_OUT);
    }

    /** A waits from 10 ms, asks for the lock at 15 ms, and gets it from B at 18 ms. */
    private void waitForB(long address) {
        await(10, 0, address);
        timeOut(15, 0);
        await(15.01, 0, address + 4);
        release(18, 1, address + 4, 1, 0).resume(18.01, 0, 1, 0);
    }

    @Test
    void allTriesOfAWaitAreBehindTheNextReleaser() throws IOException {
        begin(true);
        await(5, 0, CONDITION);
        release(6, 1, CONDITION, 1, 0).resume(6.01, 0, 1, 0);
        waitForB(CONDITION);
        finish(20);
        assertCauses(
                "A", "2-5 cpu", "5-6 runtime_lock behind B", "6-10 cpu", "10-18 runtime_lock behind B", "18-20 cpu");
        assertEquals(
                "the GIL",
                segments("A").stream()
                        .map(segment -> segment.blame().culprit())
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElseThrow());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLockThatIsNotAnnouncedIsNotTheGil(boolean anotherIs) throws IOException {
        begin(anotherIs);
        waitForB(anotherIs ? OTHER_LOCK : CONDITION);
        finish(20);
        assertTrue(segments("A").stream().noneMatch(segment -> segment.blame().delay() == Delay.RUNTIME_LOCK));
    }

    @Test
    void theHolderChangesWhenAnotherWaiterIsWoken() throws IOException {
        begin(true);
        await(9, 2, CONDITION);
        await(10, 0, CONDITION);
        release(12, 1, CONDITION, 3, 2).resume(12.01, 2, 3, 0);
        release(14, 2, CONDITION, 1, 0).resume(14.01, 0, 1, 0);
        finish(20);
        assertCauses("A", "2-10 cpu", "10-12 runtime_lock behind B", "12-14 runtime_lock behind C", "14-20 cpu");
    }

    /** The holder lets go so promptly that the waiter does not get to sleep again, and the release wakes nobody. */
    @Test
    void aHolderThatHasToLetGoWaitsForItsSuccessor() throws IOException {
        begin(true);
        await(10, 0, CONDITION);
        timeOut(15, 0);
        release(15.1, 1, CONDITION, 0, 0);
        futex(15.2, 1, SWITCH_CONDITION, 137, 0).sleep(15.2, 1);
        release(17, 0, SWITCH_CONDITION, 2, 1).resume(17.01, 1, 2, 0);
        finish(20);
        assertCauses("A", "2-10 cpu", "10-15 runtime_lock behind B", "15-20 cpu");
        assertCauses("B", "2-15 cpu", "15-17 runtime_lock behind A", "17-20 cpu");
    }

    @Test
    void aHolderThatSleepsWithTheLockIsNamed() throws IOException {
        begin(true);
        lab.sleep(8, 1);
        await(10, 0, CONDITION);
        lab.timerWakes(13, 1, 2).run(13, 1, 2);
        release(14, 1, CONDITION, 1, 0).resume(14.01, 0, 1, 0);
        finish(20);
        assertPath(
                "A",
                "2-10 running a for A",
                "10-13 timer b for B (lock)",
                "13-14 running b for B (lock)",
                "14-20 running a for A");
    }

    /** A finds the lock free after its timeout. The next release that the kernel sees ends a later wait. */
    @Test
    void aHolderWhoseReleaseWasNotSeenIsNotGuessed() throws IOException {
        begin(true);
        await(10, 0, CONDITION);
        timeOut(15, 0);
        await(30, 0, CONDITION);
        release(32, 2, CONDITION, 1, 0).resume(32.01, 0, 1, 0);
        finish(40);
        assertCauses("A", "2-10 cpu", "10-15 runtime_lock", "15-30 cpu", "30-32 runtime_lock behind C", "32-40 cpu");
        assertEquals(
                State.UNKNOWN,
                segments("A").stream()
                        .filter(segment -> ms(segment.start()) == 10 && ms(segment.end()) == 15)
                        .findFirst()
                        .orElseThrow()
                        .state());
    }
}

package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;

/**
 * The carriers 1 and 2 run on CPUs 0 and 1, and a helper of the runtime on CPU 2. The request R is on the virtual
 * thread 1, and S on 2.
 */
class VirtualThreadTest extends Scenario {
    private static final int R = 1;
    private static final int S = 2;
    private static final int HELPER = 3;
    private static final int DB = 21;

    // Why a thread leaves its carrier, and why it becomes ready.
    private static final int BLOCKS = 0;
    private static final int YIELDS = 1;
    private static final int ENDS = 2;
    private static final int WOKEN = 0;
    private static final int STARTED = 1;
    private static final int TIMEOUT = 2;
    private static final int SOCKET = 3;
    private static final int MONITOR = 4;

    private final Lab lab = new Lab()
            .threads("carrier-1", "carrier-2", "helper")
            .thread(DB, DB, "db")
            .run(1, 0, 1)
            .run(1, 1, 2)
            .run(1, 2, HELPER);

    private void mount(double time, int cpu, long id) {
        lab.emit(time, cpu, "mount", "%016x".formatted(id));
    }

    private void unmount(double time, int cpu, long id, int why) {
        lab.emit(time, cpu, "unmount", "%016x %d".formatted(id, why));
    }

    private void ready(double time, int cpu, long id, int why) {
        lab.emit(time, cpu, "ready", "%016x %d".formatted(id, why));
    }

    private void startSpan(double time, int cpu, long id) {
        lab.emit(time, cpu, "start", id, id, "0".repeat(16) + " 1 " + (id == R ? "R" : "S"));
        lab.emit(time + 1e-3, cpu, "attach", id, id, "1");
    }

    private void begin(double time, int cpu, long id) {
        mount(time - 1e-3, cpu, id);
        startSpan(time, cpu, id);
    }

    private void finish(double time, int cpu, long id) {
        lab.emit(time - 1e-3, cpu, "detach", "").emit(time, cpu, "end", id, id, "0");
        unmount(time + 1e-3, cpu, id, ENDS);
    }

    /** R runs from 10 to 20 on the first carrier, and blocks. */
    private void blockR() {
        begin(10, 0, R);
        unmount(20, 0, R, BLOCKS);
    }

    /** R goes on from 50 to 60 on a carrier. */
    private void resumeR(int cpu) throws IOException {
        mount(50.01, cpu, R);
        finish(60, cpu, R);
        analyze(lab);
    }

    private List<String> findings() {
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE)).stream()
                .map(finding -> finding.id())
                .toList();
    }

    @Test
    void aRequestGoesOnOnAnotherCarrierAndHasOnlyThatOnesStates() throws IOException {
        blockR();
        lab.run(30, 0, DB).sleep(5, 2).timerWakes(49.9, 2, HELPER).run(49.95, 2, HELPER);
        ready(50, 2, R, TIMEOUT);
        mount(50.01, 1, R);
        lab.run(52, 1, DB).run(55, 1, 2);
        finish(60, 1, R);
        analyze(lab);
        assertCauses("R", "10-20 cpu", "20-50 sleep", "50-52 cpu", "52-55 neighbour", "55-60 cpu");
        assertEquals(
                "virtual thread (#1)",
                analysis.graph().laneOf(span("R")).thread().label());
    }

    @Test
    void aTimerThatIsPassedOnLateIsNoLongerASleep() throws IOException {
        blockR();
        lab.run(5, 2, Lab.SLEEPING, DB).timerWakes(30, 2, HELPER).run(49.9, 2, HELPER);
        ready(50, 2, R, TIMEOUT);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-30 sleep", "30-50 neighbour", "50-60 cpu");
    }

    @Test
    void aParkedThreadWaitsForTheRequestThatUnparksIt() throws IOException {
        begin(5, 1, S);
        blockR();
        ready(50, 1, R, WOKEN);
        finish(55, 1, S);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 lock behind S", "50-60 cpu");
    }

    @Test
    void aMonitorsHolderIsTheThreadThatWokeTheHelper() throws IOException {
        lab.await(2, 2, 64, 0);
        begin(5, 1, S);
        blockR();
        lab.release(49.9, 1, 64, HELPER, 2).resume(49.95, 2, HELPER, 0);
        ready(50, 2, R, MONITOR);
        finish(55, 1, S);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 lock behind S", "50-60 cpu");
    }

    @Test
    void aSecondMonitorThatTheHelperPassesOnMayHaveAnotherHolder() throws IOException {
        lab.await(2, 2, 64, 0);
        begin(5, 1, S);
        blockR();
        lab.release(49.9, 1, 64, HELPER, 2).resume(49.95, 2, HELPER, 0);
        ready(49.97, 2, 7, MONITOR);
        ready(50, 2, R, MONITOR);
        finish(55, 1, S);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 unknown", "50-60 cpu");
    }

    @Test
    void aReadyThreadWaitsForTheOneThatComputesOnItsCarrier() throws IOException {
        begin(10, 0, R);
        unmount(20, 0, R, YIELDS);
        begin(20.01, 0, S);
        finish(50, 0, S);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 carrier behind S", "50-60 cpu");
        assertEquals(List.of("carrier-shortage"), findings());
    }

    @Test
    void aThreadThatSleepsOnItsCarrierHasPinnedIt() throws IOException {
        begin(10, 0, R);
        unmount(20, 0, R, YIELDS);
        begin(20.01, 0, S);
        lab.sleep(21, 0).timerWakes(49, 0, 1).run(49, 0, 1);
        finish(50, 0, S);
        resumeR(0);
        assertCauses(
                "R",
                "10-20 cpu",
                "20-21 carrier behind S",
                "21-49 pinned_carrier behind S",
                "49-50 carrier behind S",
                "50-60 cpu");
        assertEquals(List.of("pinned-carrier"), findings());
    }

    @Test
    void aTimeoutThatNeedsACarrierItselfEndsTheSleepWhenItWasDue() throws IOException {
        blockR();
        begin(20.01, 0, S);
        finish(50, 0, S);
        lab.emit(50.005, 0, "ready", "%016x %d".formatted(R, TIMEOUT), 12);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-32 sleep", "32-50 carrier behind S", "50-60 cpu");
    }

    @Test
    void aFreeCarrierThatGetsNoCpuIsNoShortageOfCarriers() throws IOException {
        begin(10, 0, R);
        unmount(20, 0, R, YIELDS);
        begin(20.01, 0, S);
        lab.run(15, 1, DB).run(50, 1, 2);
        finish(70, 0, S);
        resumeR(1);
        assertCauses("R", "10-20 cpu", "20-50 neighbour", "50-60 cpu");
    }

    @Test
    void aWaitForASocketGoesIntoTheServerThatTheThreadWroteTo() throws IOException {
        lab.run(1, 3, DB).sleep(2, 3).sleep(2, 2);
        blockR();
        lab.send(19.9, 0, 9, 5, 100, 10).deliver(20.1, 3, 9, 5, 100, 10, DB);
        lab.send(49.7, 3, 5, 9, 200, 10).deliver(49.8, 2, 5, 9, 200, 10, HELPER);
        // A later packet, of another connection, does not mislead.
        lab.softirq(49.9, 3, 3, () -> lab.arrive(49.9, 3, 6, 8, 300, 10));
        ready(50, 2, R, SOCKET);
        resumeR(1);
        assertCauses("R", "10-20 cpu", "20-50 dependency", "50-60 cpu");
        assertEquals(
                "db",
                segments("R").stream()
                        .filter(one -> one.duration() > 20 * Lab.MS)
                        .findFirst()
                        .orElseThrow()
                        .lane()
                        .thread()
                        .name());
    }

    @Test
    void aChildOnANewVirtualThreadIsTheRequestsOwnWork() throws IOException {
        begin(10, 0, R);
        ready(19.9, 0, 7, STARTED);
        unmount(20, 0, R, BLOCKS);
        mount(20.1, 1, 7);
        lab.emit(20.2, 1, "attach", R, R, "1").emit(49.9, 1, "detach", "");
        ready(50, 1, R, WOKEN);
        unmount(50.1, 1, 7, ENDS);
        resumeR(0);
        assertCauses("R", "10-60 cpu");
    }

    @Test
    void theNextCarrierMayMountAThreadBeforeTheLastHasUnmountedIt() throws IOException {
        begin(10, 0, R);
        ready(19.9, 2, R, WOKEN);
        mount(20, 1, R);
        lab.run(20.1, 0, DB).run(40, 0, 1);
        unmount(41, 0, R, BLOCKS);
        finish(60, 1, R);
        analyze(lab);
        assertCauses("R", "10-60 cpu");
    }

    @Test
    void aThreadThatWasMountedBeforeTheRecordingTakesItsSpanAlong() throws IOException {
        startSpan(10, 0, R);
        unmount(20, 0, R, YIELDS);
        begin(20.01, 0, S);
        finish(50, 0, S);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 carrier behind S", "50-60 cpu");
    }

    @Test
    void aWaitWithLostEventsInItIsUnknown() throws IOException {
        begin(5, 1, S);
        blockR();
        lab.user.lose(1, 25 * Lab.MS, 30 * Lab.MS);
        ready(50, 1, R, WOKEN);
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 lost_events", "50-60 cpu");
    }

    @Test
    void aMountWithNoReadyLeavesTheWaitUnknown() throws IOException {
        blockR();
        resumeR(0);
        assertCauses("R", "10-20 cpu", "20-50 unknown", "50-60 cpu");
    }
}

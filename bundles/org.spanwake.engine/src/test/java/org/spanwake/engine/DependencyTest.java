package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.totals.QueuedBehind;

/** A service with the threads a, b and selector calls a database that has a process for each connection. */
class DependencyTest extends Scenario {
    private static final int A = 1;
    private static final int B = 2;
    private static final int SELECTOR = 3;
    private static final int LISTENER = 5;

    /** Each is a connection's client port, and the tid of the process that serves it. */
    private static final int FIRST = 21;

    private static final int SECOND = 22;

    private final Lab lab =
            new Lab().threads("a", "b", "selector").thread(FIRST, FIRST, "db").thread(SECOND, SECOND, "db");
    private final Map<Integer, Long> sequences = new HashMap<>();

    DependencyTest() {
        lab.run(1, 2, FIRST).sleep(2, 2).run(1, 3, SECOND).sleep(2, 3);
    }

    private static int cpuOf(int connection) {
        return connection - FIRST + 2;
    }

    private void ask(double time, int cpu, int connection) {
        long sequence = sequences.merge(connection, 10L, Long::sum);
        lab.send(time, cpu, connection, LISTENER, sequence, 10)
                .deliver(time + 0.1, cpuOf(connection), connection, LISTENER, sequence, 10, connection);
    }

    private void call(double time, int cpu, int connection) {
        ask(time, cpu, connection);
        lab.sleep(time + 0.05, cpu);
    }

    private void reply(double time, int connection, int reader, int cpu) {
        long sequence = sequences.get(connection);
        lab.send(time, cpuOf(connection), LISTENER, connection, sequence, 10)
                .sleep(time + 0.05, cpuOf(connection))
                .deliver(time + 0.1, cpu, LISTENER, connection, sequence, 10, reader);
    }

    /** B waits until A, which has made a long call, wakes it. Then it makes a call of its own. */
    private void takeTurns(int connectionOfB) throws IOException {
        lab.run(9, 0, A).start(10, 0, 1, "A").run(19, 1, B).start(20, 1, 2, "B").await(21, 1, 64, 0);
        call(11, 0, FIRST);
        reply(50, FIRST, A, 0);
        lab.release(52, 0, 64, B, 1).end(53, 0, 1).resume(52.1, 1, B, 0);
        call(54, 1, connectionOfB);
        reply(56, connectionOfB, B, 1);
        analyze(lab.end(57, 1, 2));
    }

    @Test
    void aWaiterThatTakesOverTheReleasersConnectionWaitedForAPool() throws IOException {
        takeTurns(FIRST);
        assertCauses("B", "20-21 cpu", "21-52 pool behind A", "52-54 cpu", "54-56 dependency", "56-57 cpu");
    }

    @Test
    void aWaiterThatUsesAnotherConnectionWaitedForALock() throws IOException {
        takeTurns(SECOND);
        assertCauses("B", "20-21 cpu", "21-52 lock behind A", "52-54 cpu", "54-56 dependency", "56-57 cpu");
    }

    /** B and D wait on one address. A and C each make a call and then wake one, which uses the other's connection. */
    private void crossOver(double answered) throws IOException {
        int c = 4;
        int d = 5;
        lab.thread(c, 1, "c").thread(d, 1, "d");
        lab.run(9, 0, A).start(10, 0, 1, "A").run(9, 1, c).start(10, 1, 3, "C");
        call(11, 0, FIRST);
        call(11, 1, SECOND);
        reply(answered, FIRST, A, 0);
        reply(answered, SECOND, c, 1);
        lab.sleep(answered + 1, 0).sleep(answered + 1, 1);
        lab.run(19, 0, B).start(20, 0, 2, "B").await(21, 0, 64, 0);
        lab.run(19, 1, d).start(20, 1, 4, "D").await(22, 1, 64, 0);
        lab.timerWakes(49, 0, A)
                .run(49, 0, A)
                .release(50, 0, 64, B, 0)
                .end(51, 0, 1)
                .sleep(51.5, 0)
                .resume(52, 0, B, 0);
        lab.timerWakes(49, 1, c)
                .run(49, 1, c)
                .release(50.5, 1, 64, d, 1)
                .end(51, 1, 3)
                .sleep(51.5, 1)
                .resume(52, 1, d, 0);
        call(54, 0, SECOND);
        call(54, 1, FIRST);
        reply(56, SECOND, B, 0);
        reply(56, FIRST, d, 1);
        analyze(lab.end(57, 0, 2).end(57, 1, 4));
    }

    @Test
    void waitersOnOneConditionWaitedForAPoolWhicheverConnectionTheyGet() throws IOException {
        crossOver(40);
        assertCauses(
                "B",
                "20-21 cpu",
                "21-50 pool behind C",
                "50-52 cpu_queue",
                "52-54 cpu",
                "54-56 dependency",
                "56-57 cpu");
    }

    @Test
    void butNotIfTheConnectionsWereIdleAllAlong() throws IOException {
        crossOver(15);
        assertCauses(
                "B",
                "20-21 cpu",
                "21-50 lock behind A",
                "50-52 cpu_queue",
                "52-54 cpu",
                "54-56 dependency",
                "56-57 cpu");
    }

    @Test
    void allProcessesOfOneListeningAddressAreOneDependency() throws IOException {
        takeTurns(SECOND);
        assertEquals(
                List.of(Set.of("db (10.0.0.5:5)"), Set.of("db (10.0.0.5:5)")), List.of(callees("A"), callees("B")));
    }

    private Set<String> callees(String operation) {
        return segments(operation).stream()
                .filter(segment -> segment.cause() == Cause.DEPENDENCY)
                .map(segment -> segment.blame().culprit())
                .collect(Collectors.toSet());
    }

    /** A locks a row, sleeps and commits. B's call sleeps in the database, and is woken by a timer at 35. */
    private void lockRow(boolean sampled, long timerFunction) throws IOException {
        lab.run(3, 0, A).sleep(4, 0).timerWakes(9, 0, A).run(9, 0, A);
        if (sampled) {
            lab.start(10, 0, 1, "A").end(53, 0, 1);
        }
        call(11, 0, FIRST);
        reply(13, FIRST, A, 0);
        lab.sleep(14, 0).timerWakes(49, 0, A).run(49, 0, A).run(19, 1, B).start(20, 1, 2, "B");
        call(21, 1, SECOND);
        lab.sleep(23, 3)
                .event(35, 3, "timer_hrtimer_expire_entry", "function", timerFunction)
                .wake(35, 3, SECOND, 3)
                .event(35, 3, "timer_hrtimer_expire_exit", "hrtimer", SECOND)
                .run(35, 3, SECOND)
                .sleep(35.1, 3);
        call(50, 0, FIRST);
        lab.wake(51, 2, SECOND, 3).run(51, 3, SECOND);
        reply(52, FIRST, A, 0);
        reply(54, SECOND, B, 1);
        analyze(lab.end(55, 1, 2));
    }

    @Test
    void aRowLockNamesItsRequestAcrossTheDatabasesAlarm() throws IOException {
        lockRow(true, 2);
        assertCauses(
                "B",
                "20-21 cpu",
                "21-23 dependency",
                "23-51 dependency_lock behind A",
                "51-54 dependency",
                "54-55 cpu");
    }

    @Test
    void aRealSleepBeforeARowLockStaysTheDatabasesOwn() throws IOException {
        lockRow(true, 1);
        assertCauses(
                "B",
                "20-21 cpu",
                "21-35 dependency",
                "35-51 dependency_lock behind A",
                "51-54 dependency",
                "54-55 cpu");
    }

    @Test
    void aRowLockOfARequestWithNoSpanNamesNobody() throws IOException {
        lockRow(false, 2);
        assertCauses("B", "20-21 cpu", "21-23 dependency", "23-51 dependency_lock", "51-54 dependency", "54-55 cpu");
    }

    @Test
    void aSelectorThatReadsForTwoRequestsLeadsEachIntoItsOwnCall() throws IOException {
        lab.run(3, 1, SELECTOR).sleep(4, 1).run(9, 0, A).start(10, 0, 1, "A");
        ask(11, 0, FIRST);
        lab.await(11.05, 0, 64, 0).run(19, 0, B).start(20, 0, 2, "B");
        ask(21, 0, SECOND);
        lab.await(21.05, 0, 128, 0);
        reply(30, SECOND, SELECTOR, 1);
        lab.release(31, 1, 128, B, 0)
                .sleep(32, 1)
                .resume(31, 0, B, 0)
                .end(33, 0, 2)
                .sleep(34, 0);
        reply(60, FIRST, SELECTOR, 1);
        analyze(lab.release(61, 1, 64, A, 0).resume(61, 0, A, 0).end(63, 0, 1));
        assertCauses("A", "10-11 cpu", "11-60 dependency", "60-63 cpu");
        assertEquals(
                Set.of(A, FIRST, SELECTOR),
                segments("A").stream()
                        .map(segment -> segment.lane().thread().tid())
                        .collect(Collectors.toSet()));
    }

    @Test
    void aRequestAndItsAnswerThatAreBothResentAreLostTimeOnce() throws IOException {
        lab.run(9, 0, A).start(10, 0, 1, "A");
        call(11, 0, FIRST);
        // The answer is lost, and with it the acknowledgement of the request.
        lab.send(20, 2, LISTENER, FIRST, 10, 10).sleep(21, 2);
        lab.softirq(211, 0, 1, () -> lab.send(211, 0, FIRST, LISTENER, 10, 10));
        lab.softirq(220, 2, 1, () -> lab.send(220, 2, LISTENER, FIRST, 10, 10));
        analyze(lab.deliver(220.1, 0, LISTENER, FIRST, 10, 10, A).end(221, 0, 1));
        assertCauses("A", "10-11 cpu", "11-20 dependency", "20-220 packet_loss", "220-221 cpu");
    }

    @Test
    void aLateAnswerOfAnUntracedPeerIsNoLoss() throws IOException {
        lab.run(9, 0, A).start(10, 0, 1, "A").send(11, 0, 40, 7, 0, 10).sleep(11.1, 0);
        analyze(lab.deliver(220, 0, 7, 40, 0, 10, A).end(221, 0, 1));
        assertCauses("A", "10-11 cpu", "11-220 dependency", "220-221 cpu");
    }

    private void queueBehindAPoller() {
        lab.run(3, 1, SELECTOR).sleep(4, 1).run(9, 0, A).start(10, 0, 1, "slow").end(49, 0, 1);
        lab.deliver(20, 1, 40, 8, 0, 10, SELECTOR).sleep(21, 1);
        lab.start(50, 0, 2, "queued").send(52, 0, 8, 40, 0, 10).end(53, 0, 2);
    }

    @Test
    void theWaitBeforeASpanIsKnownFromPacketsWhereAnotherThreadPolls() throws IOException {
        queueBehindAPoller();
        analyze(lab);
        assertEquals(30 * Lab.MS, analysis.queued().get(span("queued")));
        assertEquals(
                span("slow"),
                QueuedBehind.of(
                                QueuedBehind.aggregator(analysis.graph()),
                                analysis.spans(),
                                span("queued"),
                                30 * Lab.MS)
                        .topBlocker(analysis.spans(), span("queued")));
        assertEquals(-1L, analysis.queued().get(span("slow")));
    }

    @Test
    void withoutPacketsTheWaitBeforeASpanIsNotKnown() throws IOException {
        queueBehindAPoller();
        analyze(lab.without("net_.*"));
        assertEquals(-1L, analysis.queued().get(span("queued")));
    }
}

package org.spanwake.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.spanwake.engine.internal.graph.State;

/** Plays a random schedule into a lab, and keeps a table of what every thread did in each millisecond. */
final class RandomSchedule {
    static final int THREADS = 6;
    static final int STEPS = 240;
    private static final int CPUS = 3;
    private static final int NOBODY = 0;

    /** What a thread did during one step. For a sleep that a thread ended, the state is null. */
    private static final class Cell {
        State state;
        int waker;
        long owner;
        /** The waker had no span, and only later got its work from another thread. */
        boolean beforeRelay;
    }

    final Lab lab = new Lab().threads("1", "2", "3", "4", "5", "6");
    private final Random random;
    private final boolean futexes;
    private final Cell[][] table = new Cell[THREADS + 1][STEPS + 1];
    private final State[] states = new State[THREADS + 1];
    private final int[] asleepSince = new int[THREADS + 1];
    private final int[] givenWorkAt = new int[THREADS + 1];
    private final int[] running = new int[CPUS];
    private final List<Deque<Long>> open =
            Stream.<Deque<Long>>generate(ArrayDeque::new).limit(THREADS + 1).toList();
    private long nextSpan = 1;

    /** With {@code futexes}, sleeps and wake-ups are made through calls on a few addresses that mean nothing. */
    RandomSchedule(long seed, boolean futexes) {
        this.random = new Random(seed);
        this.futexes = futexes;
        for (int tid = 1; tid <= THREADS; tid++) {
            lab.run(0.1 * tid, 0, Lab.SLEEPING, tid);
        }
        lab.sleep(0.9, 0);
        for (int time = 1; time <= STEPS; time++) {
            act(time, random.nextInt(CPUS), 1 + random.nextInt(THREADS));
            for (int tid = 1; tid <= THREADS; tid++) {
                table[tid][time] = new Cell();
                table[tid][time].state = states[tid];
                table[tid][time].owner =
                        open.get(tid).isEmpty() ? NOBODY : open.get(tid).peek();
            }
        }
    }

    private void act(int time, int cpu, int other) {
        int self = running[cpu];
        int choice = random.nextInt(10);
        if (states[other] == null && (self == NOBODY || choice < 5)) {
            wake(time, cpu, other, self == NOBODY || choice == 0 ? NOBODY : self);
        } else if (states[other] == State.PREEMPTED && (self == NOBODY || choice < 3)) {
            lab.run(time, cpu, choice == 0 ? 256 : 0, other).exit(time + 1e-5, cpu, "futex", choice == 1 ? -110 : 0);
            states[self] = State.PREEMPTED;
            states[other] = State.RUNNING;
            running[cpu] = other;
        } else if (self != NOBODY && choice < 6) {
            sleep(time, cpu, self);
        } else if (self != NOBODY && (choice < 8 || open.get(self).isEmpty())) {
            Long parent = open.get(self).isEmpty()
                    ? Long.valueOf(random.nextBoolean() ? 0 : random.nextLong(nextSpan))
                    : open.get(self).peek();
            lab.start(time, cpu, nextSpan, parent, Long.toString(nextSpan));
            open.get(self).push(nextSpan++);
        } else if (self != NOBODY) {
            lab.end(time, cpu, open.get(self).pop());
        }
    }

    private void sleep(int time, int cpu, int self) {
        int neighbour = (cpu + 1) % CPUS;
        boolean early = running[neighbour] != NOBODY && random.nextInt(5) == 0;
        if (early) {
            lab.waking(time - 0.5, neighbour, self, cpu).wakeup(time + 0.5, neighbour, self, cpu);
        }
        if (futexes) {
            lab.await(time, cpu, 64 * random.nextInt(3), 2 * random.nextInt(2));
        } else {
            lab.sleep(time, cpu);
        }
        running[cpu] = NOBODY;
        states[self] = early ? State.PREEMPTED : null;
        asleepSince[self] = time;
    }

    private void wake(int time, int cpu, int sleeper, int waker) {
        if (waker == NOBODY) {
            lab.timerWakes(time, cpu, sleeper);
        } else if (futexes) {
            lab.release(time, cpu, 64 * random.nextInt(3), sleeper, cpu);
        } else {
            lab.wake(time, cpu, sleeper, cpu);
        }
        for (int past = Math.max(1, asleepSince[sleeper]); past < time; past++) {
            table[sleeper][past].state = waker == NOBODY ? State.TIMER : null;
            table[sleeper][past].waker = waker;
            table[sleeper][past].beforeRelay = open.get(waker).isEmpty() && past < givenWorkAt[waker];
        }
        givenWorkAt[sleeper] = waker == NOBODY ? givenWorkAt[sleeper] : time;
        states[sleeper] = State.PREEMPTED;
    }

    /** The definition of a critical path, for one instant of one thread: its state, thread and owner. */
    String pathAt(int tid, int time) {
        Cell cell = table[tid][time];
        if (cell.state == null && cell.waker != NOBODY) {
            return pathAt(cell.waker, time);
        }
        return requireNonNullElse(cell.state, State.UNKNOWN) + " " + tid + " " + cell.owner;
    }

    /** Whether that definition leads to a relay before it had its work, when a path stays with the giver. */
    boolean isBeforeRelay(int tid, int time) {
        Cell cell = table[tid][time];
        return cell.beforeRelay || (cell.state == null && cell.waker != NOBODY && isBeforeRelay(cell.waker, time));
    }
}

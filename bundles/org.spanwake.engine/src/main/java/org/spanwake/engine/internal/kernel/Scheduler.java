package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.recording.Counter;

/**
 * Follows each thread through context switches, wake-ups, interrupts and lost events. Takes events in order of time.
 */
final class Scheduler {
    static final int MAX_CPUS = 8192;

    private final KernelHistory history;
    private final Threads threads;
    private final Wakers wakers;
    /** The end of the last gap on any CPU. During one, a thread that is off its CPU may wake and run unseen. */
    private long gapEnd = Long.MIN_VALUE;

    private Unknown gapReason = Unknown.BEFORE_TRACE;
    private final IntIntHashMap wakeUpsByCpu = new IntIntHashMap();
    private long lastEvent = Long.MIN_VALUE;

    Scheduler(KernelHistory history, Threads threads) {
        this.history = history;
        this.threads = threads;
        this.wakers = new Wakers(history);
    }

    /**
     * Notes an event. Packets begin when a session is created and end when it is flushed, so only the first and the
     * last event say when the tracer was really on.
     */
    void traced(long time) {
        if (lastEvent == Long.MIN_VALUE) {
            begin(time);
        }
        lastEvent = time;
    }

    private void begin(long time) {
        for (Cpu cpu : history.cpus) {
            gap(cpu, Long.MIN_VALUE, time, Unknown.BEFORE_TRACE);
        }
    }

    void switched(long time, Cpu cpu, int previousTid, SwitchState state, int nextTid) {
        KernelThread previous = previousTid == 0 ? null : threads.get(previousTid);
        if (!cpu.known) {
            revealOccupant(cpu, previous);
        } else if (cpu.current != previous) {
            history.counters().raise(Counter.SWITCH_MISMATCHES);
            if (cpu.current != null) {
                cpu.current.resolve(Activity.UNKNOWN, Unknown.UNSEEN.ordinal(), 0);
            }
            vacate(time, cpu, Unknown.UNSEEN);
        }
        if (previous != null) {
            switchOut(time, cpu, previous, state);
        }
        KernelThread next = nextTid == 0 ? null : threads.get(nextTid);
        if (next != null) {
            switchIn(time, cpu, next);
        }
        cpu.known = true;
        cpu.current = next;
        cpu.occupants.put(time, next == null ? Cpu.IDLE : next.index);
        cpu.leaveInterrupts(time);
    }

    /** The first switch after a gap tells who has had the CPU since the gap. */
    private void revealOccupant(Cpu cpu, @Nullable KernelThread thread) {
        if (thread == null) {
            cpu.occupants.put(cpu.soundFrom, Cpu.IDLE);
        } else if (thread.phase != KernelThread.Phase.ON_CPU) {
            long since = Math.max(cpu.soundFrom, Math.max(thread.born, thread.lastSwitch));
            doubt(since, thread);
            thread.states.truncate(since);
            thread.enter(since, Activity.RUNNING, cpu.index, 0);
            cpu.occupants.put(since, thread.index);
        }
    }

    private void switchOut(long time, Cpu cpu, KernelThread thread, SwitchState state) {
        thread.lastSwitch = time;
        thread.cpu = cpu.index;
        thread.uninterruptible = state == SwitchState.UNINTERRUPTIBLE;
        switch (state) {
            case RUNNABLE -> becomeRunnable(time, thread, cpu.index, thread.wokenEarly ? Activity.NOT_QUEUED : 0);
            case SLEEPING, UNINTERRUPTIBLE -> {
                thread.phase = KernelThread.Phase.ASLEEP;
                thread.enterUnknown(time, Unknown.NO_WAKE_UP);
            }
            case DEAD -> {
                thread.phase = KernelThread.Phase.DEAD;
                thread.died = time;
                thread.enterUnknown(time, Unknown.EXITED);
            }
            case INVALID -> {
                history.counters().raise(Counter.UNKNOWN_THREAD_STATES);
                thread.phase = KernelThread.Phase.UNKNOWN;
                thread.enterUnknown(time, Unknown.UNSEEN);
            }
        }
    }

    private void switchIn(long time, Cpu cpu, KernelThread thread) {
        if (thread.phase == KernelThread.Phase.ON_CPU) {
            history.counters().raise(Counter.SWITCH_MISMATCHES);
            thread.resolve(Activity.UNKNOWN, Unknown.UNSEEN.ordinal(), 0);
            vacate(time, history.cpu(thread.cpu), Unknown.UNSEEN);
        }
        doubt(time, thread);
        takeEarlyWakeUp(thread, cpu.index);
        if (thread.phase == KernelThread.Phase.ASLEEP) {
            history.counters().raise(Counter.MISSING_WAKE_UPS);
        } else if (thread.activity(thread.states.last()) == Activity.UNBORN) {
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        } else if (thread.phase == KernelThread.Phase.RUNNABLE && thread.cpu != cpu.index) {
            // It moved at a time that was not recorded.
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        }
        thread.phase = KernelThread.Phase.ON_CPU;
        thread.cpu = cpu.index;
        thread.lastSwitch = time;
        thread.enter(time, Activity.RUNNING, cpu.index, 0);
    }

    /**
     * A {@code sched_waking} can find its thread still on a CPU, on the way to sleep. Unless {@code sched_wakeup}
     * follows before the switch, which cancels the sleep, the thread is runnable from the moment that it leaves.
     */
    private void takeEarlyWakeUp(KernelThread thread, int cpu) {
        if (thread.wokenEarly && thread.phase == KernelThread.Phase.ASLEEP) {
            becomeRunnable(Long.MIN_VALUE, thread, cpu, Activity.NOT_QUEUED);
        }
        thread.wokenEarly = false;
    }

    /** The start of a wake-up. See {@link Wakers#resolve} for {@code inWakersContext}. */
    void waking(long time, Cpu cpu, int tid, int targetCpu, boolean inWakersContext) {
        KernelThread thread = threads.get(tid);
        cpu.top().woke = true;
        noteFutexWake(time, cpu, thread);
        doubt(time, thread);
        if (thread.phase == KernelThread.Phase.ON_CPU || thread.phase == KernelThread.Phase.RUNNABLE) {
            thread.wokenEarly = true;
            return;
        }
        thread.wokenEarly = false;
        if (thread.states.lastStart() >= gapEnd) {
            wakers.resolve(thread, cpu, inWakersContext);
            if (thread.stalls != null) {
                thread.stalls.woken(time);
            }
        }
        if (time >= gapEnd) {
            becomeRunnable(time, thread, targetCpu, Activity.NOT_QUEUED);
        }
    }

    private void noteFutexWake(long time, Cpu cpu, KernelThread woken) {
        KernelThread waker = cpu.current;
        int call = waker == null ? -1 : history.futexCall(waker, waker.calls.last());
        if (waker != null && call >= 0 && cpu.top().context == Cpu.Context.THREAD) {
            history.futexCalls().woke(call, time, woken.index);
            int wait = history.futexCall(woken, woken.calls.last());
            FutexCalls calls = history.futexCalls();
            if (wait >= 0 && calls.isPrivate(call) && calls.address(wait) == calls.address(call)) {
                Threads.sameProcess(waker, woken);
            }
        }
    }

    /** The end of a wake-up: the thread is on its target's queue. */
    void queued(long time, int tid, int targetCpu) {
        wakeUpsByCpu.addTo(targetCpu, 1);
        KernelThread thread = threads.get(tid);
        doubt(time, thread);
        takeEarlyWakeUp(thread, targetCpu);
        if (thread.phase == KernelThread.Phase.RUNNABLE) {

            thread.cpu = targetCpu;
            thread.waking = false;
            thread.resolve(Activity.RUNNABLE, targetCpu, (int)
                    Math.min(Activity.NOT_QUEUED, Math.max(0, time - thread.states.lastStart())));
        } else if (thread.phase != KernelThread.Phase.ON_CPU && time >= gapEnd) {
            if (thread.phase == KernelThread.Phase.ASLEEP) {
                history.counters().raise(Counter.MISSING_WAKE_UPS);
            }
            becomeRunnable(time, thread, targetCpu, 0);
        }
    }

    /** A child waits for its parent until {@code sched_wakeup_new}. Where that is not recorded, the fork stands in. */
    void created(long time, KernelThread child) {
        child.enter(time, Activity.UNBORN, child.states.first(0), 0);
    }

    void migrated(long time, int tid, int destination) {
        KernelThread thread = threads.get(tid);
        doubt(time, thread);
        if (thread.phase == KernelThread.Phase.RUNNABLE) {
            // The event precedes the move, so the destination may still go idle once without having seen the thread.
            boolean waking = thread.waking;
            becomeRunnable(waking ? Long.MIN_VALUE : time, thread, destination, Activity.NOT_QUEUED);
            thread.waking = waking;
        }
    }

    private static void becomeRunnable(long time, KernelThread thread, int cpu, int queuedAfter) {
        thread.phase = KernelThread.Phase.RUNNABLE;
        thread.cpu = cpu;
        thread.waking = queuedAfter == Activity.NOT_QUEUED;
        thread.enter(time, Activity.RUNNABLE, cpu, queuedAfter);
    }

    void interruptEntered(long time, Cpu cpu, Cpu.Context context, int name, Activity meaning) {
        cpu.push(time, context, name, meaning);
        if (cpu.current != null) {
            cpu.current.enter(time, Activity.INTERRUPTED, name, 0);
        }
    }

    /** Returns the level that was left, or null if its entry was not seen. */
    Cpu.@Nullable Frame interruptLeft(long time, Cpu cpu, Cpu.Context context) {
        Cpu.Frame left = cpu.pop(context);
        if (left != null && cpu.current != null) {
            boolean back = cpu.top().context == Cpu.Context.THREAD;
            cpu.current.enter(
                    time, back ? Activity.RUNNING : Activity.INTERRUPTED, back ? cpu.index : cpu.top().name, 0);
        }
        return left;
    }

    /** Events of a CPU are missing between two times. */
    void gap(Cpu cpu, long from, long to, Unknown reason) {
        vacate(from, cpu, reason);
        cpu.soundFrom = Math.max(cpu.soundFrom, to);
        if (reason == Unknown.LOST_EVENTS) {
            cpu.lostEvents = true;
            history.losses().add(from, to);
            history.blockRequests().forgetInFlight();
        } else if (reason == Unknown.BEFORE_TRACE) {

            history.start = Math.max(history.start, to);
        }
        if (to > gapEnd) {
            gapEnd = to;
            gapReason = reason;
        }
    }

    private static void vacate(long time, Cpu cpu, Unknown reason) {
        KernelThread thread = cpu.current;
        if (thread != null) {
            thread.phase = KernelThread.Phase.UNKNOWN;
            thread.enterUnknown(time, reason);
            thread.calls.put(time, KernelThread.NO_CALL, -1);
        }
        cpu.current = null;
        cpu.known = false;
        cpu.soundFrom = Math.max(cpu.soundFrom, time);
        cpu.occupants.put(time, Cpu.NOT_KNOWN);
        cpu.leaveInterrupts(time);
    }

    /** If a gap has crossed the open entry of a thread that is off its CPU, the entry is unknown to the gap's end. */
    private void doubt(long time, KernelThread thread) {
        if (thread.states.size() == 1 && thread.born == Long.MIN_VALUE && time >= history.start) {
            thread.enterUnknown(history.start, Unknown.UNSEEN);
        }
        if (thread.phase == KernelThread.Phase.ON_CPU || thread.states.lastStart() >= gapEnd) {
            return;
        }
        thread.phase = KernelThread.Phase.UNKNOWN;
        thread.wokenEarly = false;
        boolean lost = history.losses().overlaps(thread.states.lastStart(), Long.MAX_VALUE);
        thread.resolve(Activity.UNKNOWN, (lost ? Unknown.LOST_EVENTS : gapReason).ordinal(), 0);
        thread.calls.put(thread.states.lastStart(), KernelThread.NO_CALL, -1);
        if (time >= gapEnd) {
            thread.enterUnknown(gapEnd, gapReason == Unknown.BEFORE_TRACE ? Unknown.UNSEEN : gapReason);
        }
    }

    /** The CPUs that must have had events: a thread was woken on each more than once, so it ran there. */
    IntStream busyCpus() {
        return IntStream.of(wakeUpsByCpu.keys().toArray())
                .filter(cpu -> cpu >= 0 && wakeUpsByCpu.get(cpu) > 1)
                .sorted();
    }

    /** Closes the entries that are still open. */
    void finish() {
        history.end = Math.max(lastEvent, history.losses().lastEndBefore(Long.MAX_VALUE));
        for (KernelThread thread : history.threads) {
            if (thread.phase != KernelThread.Phase.DEAD) {
                doubt(Long.MIN_VALUE, thread);
                thread.states.truncate(lastEvent);
                thread.enterUnknown(lastEvent, Unknown.LOST_EVENTS);
                thread.enterUnknown(history.end, Unknown.AFTER_TRACE);
            }
        }
        for (Cpu cpu : history.cpus) {
            cpu.occupants.truncate(lastEvent);
            cpu.occupants.put(lastEvent, Cpu.NOT_KNOWN);
        }
    }
}

package org.spanwake.engine.internal.track.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.source.KernelSink;
import org.spanwake.engine.internal.source.SwitchState;

/**
 * Follows each thread through context switches, wake-ups, interrupts and lost events. Takes events in order of time.
 */
final class SchedulerTracker {

    private final TrackedHost host;
    private final ThreadLifetimes threads;
    private final WakerClassifier wakers;
    /** The end of the last gap on any CPU. During one, a thread that is off its CPU may wake and run unseen. */
    private long gapEnd = Long.MIN_VALUE;

    private UnknownReason gapReason = UnknownReason.BEFORE_TRACE;
    private final IntIntHashMap wakeUpsByCpu = new IntIntHashMap();
    private long lastEvent = Long.MIN_VALUE;

    SchedulerTracker(TrackedHost host, ThreadLifetimes threads) {
        this.host = host;
        this.threads = threads;
        this.wakers = new WakerClassifier(host);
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
        for (TrackedCpu cpu : host.cpus) {
            gap(cpu, Long.MIN_VALUE, time, UnknownReason.BEFORE_TRACE);
        }
    }

    void switched(long time, TrackedCpu cpu, int previousTid, SwitchState state, int nextTid) {
        TrackedThread previous = previousTid == 0 ? null : threads.get(previousTid);
        if (!cpu.known) {
            revealOccupant(cpu, previous);
        } else if (cpu.current != previous) {
            host.counters.raise(Counter.SWITCH_MISMATCHES);
            if (cpu.current != null) {
                cpu.current.resolve(Activity.UNKNOWN, UnknownReason.UNSEEN.ordinal(), 0);
            }
            vacate(time, cpu, UnknownReason.UNSEEN);
        }
        if (previous != null) {
            switchOut(time, cpu, previous, state);
        }
        TrackedThread next = nextTid == 0 ? null : threads.get(nextTid);
        if (next != null) {
            switchIn(time, cpu, next);
        }
        cpu.known = true;
        cpu.current = next;
        cpu.occupants.put(time, next == null ? KernelHistory.IDLE : next.index);
        cpu.leaveInterrupts(time);
    }

    /** The first switch after a gap tells who has had the CPU since the gap. */
    private void revealOccupant(TrackedCpu cpu, @Nullable TrackedThread thread) {
        if (thread == null) {
            cpu.occupants.put(cpu.soundFrom, KernelHistory.IDLE);
        } else if (thread.phase != TrackedThread.Phase.ON_CPU) {
            long since = Math.max(cpu.soundFrom, Math.max(thread.born, thread.lastSwitch));
            markUnknownAcrossGap(since, thread);
            thread.states.truncate(since);
            thread.enter(since, Activity.RUNNING, cpu.index, 0);
            cpu.occupants.put(since, thread.index);
        }
    }

    private void switchOut(long time, TrackedCpu cpu, TrackedThread thread, SwitchState state) {
        thread.lastSwitch = time;
        thread.cpu = cpu.index;
        thread.uninterruptible = state == SwitchState.UNINTERRUPTIBLE;
        switch (state) {
            case RUNNABLE -> becomeRunnable(time, thread, cpu.index, thread.wokenEarly ? Activity.NOT_QUEUED : 0);
            case SLEEPING, UNINTERRUPTIBLE -> {
                thread.phase = TrackedThread.Phase.ASLEEP;
                thread.enterUnknown(time, UnknownReason.NO_WAKE_UP);
            }
            case DEAD -> {
                thread.phase = TrackedThread.Phase.DEAD;
                thread.died = time;
                thread.enterUnknown(time, UnknownReason.EXITED);
            }
            case INVALID -> {
                host.counters.raise(Counter.UNKNOWN_THREAD_STATES);
                thread.phase = TrackedThread.Phase.UNKNOWN;
                thread.enterUnknown(time, UnknownReason.UNSEEN);
            }
        }
    }

    private void switchIn(long time, TrackedCpu cpu, TrackedThread thread) {
        if (thread.phase == TrackedThread.Phase.ON_CPU) {
            host.counters.raise(Counter.SWITCH_MISMATCHES);
            thread.resolve(Activity.UNKNOWN, UnknownReason.UNSEEN.ordinal(), 0);
            vacate(time, host.cpu(thread.cpu), UnknownReason.UNSEEN);
        }
        markUnknownAcrossGap(time, thread);
        takeEarlyWakeUp(thread, cpu.index);
        if (thread.phase == TrackedThread.Phase.ASLEEP) {
            host.counters.raise(Counter.MISSING_WAKE_UPS);
        } else if (thread.activity(thread.states.last()) == Activity.UNBORN) {
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        } else if (thread.phase == TrackedThread.Phase.RUNNABLE && thread.cpu != cpu.index) {
            // It moved at a time that was not recorded.
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        }
        thread.phase = TrackedThread.Phase.ON_CPU;
        thread.cpu = cpu.index;
        thread.lastSwitch = time;
        thread.enter(time, Activity.RUNNING, cpu.index, 0);
    }

    /**
     * A {@code sched_waking} can find its thread still on a CPU, on the way to sleep. Unless {@code sched_wakeup}
     * follows before the switch, which cancels the sleep, the thread is runnable from the moment that it leaves.
     */
    private void takeEarlyWakeUp(TrackedThread thread, int cpu) {
        if (thread.wokenEarly && thread.phase == TrackedThread.Phase.ASLEEP) {
            becomeRunnable(Long.MIN_VALUE, thread, cpu, Activity.NOT_QUEUED);
        }
        thread.wokenEarly = false;
    }

    /** The start of a wake-up. See {@link WakerClassifier#resolve} for {@code inWakersContext}. */
    void waking(long time, TrackedCpu cpu, int tid, int targetCpu, boolean inWakersContext) {
        TrackedThread thread = threads.get(tid);
        cpu.top().woke = true;
        noteFutexWake(time, cpu, thread);
        markUnknownAcrossGap(time, thread);
        if (thread.phase == TrackedThread.Phase.ON_CPU || thread.phase == TrackedThread.Phase.RUNNABLE) {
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

    private void noteFutexWake(long time, TrackedCpu cpu, TrackedThread woken) {
        TrackedThread waker = cpu.current;
        int call = waker == null ? -1 : waker.futexCall();
        if (waker != null && call >= 0 && cpu.top().isThread()) {
            host.evidence.futexCalls().woke(call, time, woken.index);
            int wait = woken.futexCall();
            FutexCalls calls = host.evidence.futexCalls();
            if (wait >= 0 && calls.isPrivate(call) && calls.address(wait) == calls.address(call)) {
                ThreadLifetimes.sameProcess(waker, woken);
            }
        }
    }

    /** The end of a wake-up: the thread is on its target's queue. */
    void queued(long time, int tid, int targetCpu) {
        wakeUpsByCpu.addTo(targetCpu, 1);
        TrackedThread thread = threads.get(tid);
        markUnknownAcrossGap(time, thread);
        takeEarlyWakeUp(thread, targetCpu);
        if (thread.phase == TrackedThread.Phase.RUNNABLE) {

            thread.cpu = targetCpu;
            thread.waking = false;
            thread.resolve(Activity.RUNNABLE, targetCpu, (int)
                    Math.min(Activity.NOT_QUEUED, Math.max(0, time - thread.states.lastStart())));
        } else if (thread.phase != TrackedThread.Phase.ON_CPU && time >= gapEnd) {
            if (thread.phase == TrackedThread.Phase.ASLEEP) {
                host.counters.raise(Counter.MISSING_WAKE_UPS);
            }
            becomeRunnable(time, thread, targetCpu, 0);
        }
    }

    /** A child waits for its parent until {@code sched_wakeup_new}. Where that is not recorded, the fork stands in. */
    void created(long time, TrackedThread child) {
        child.enter(time, Activity.UNBORN, child.states.first(0), 0);
    }

    void migrated(long time, int tid, int destination) {
        TrackedThread thread = threads.get(tid);
        markUnknownAcrossGap(time, thread);
        if (thread.phase == TrackedThread.Phase.RUNNABLE) {
            // The event precedes the move, so the destination may still go idle once without having seen the thread.
            boolean waking = thread.waking;
            becomeRunnable(waking ? Long.MIN_VALUE : time, thread, destination, Activity.NOT_QUEUED);
            thread.waking = waking;
        }
    }

    private static void becomeRunnable(long time, TrackedThread thread, int cpu, int queuedAfter) {
        thread.phase = TrackedThread.Phase.RUNNABLE;
        thread.cpu = cpu;
        thread.waking = queuedAfter == Activity.NOT_QUEUED;
        thread.enter(time, Activity.RUNNABLE, cpu, queuedAfter);
    }

    void interruptEntered(long time, TrackedCpu cpu, KernelSink.Interrupt context, int name, Activity meaning) {
        cpu.push(time, context, name, meaning);
        if (cpu.current != null) {
            cpu.current.enter(time, Activity.INTERRUPTED, name, 0);
        }
    }

    /** Returns the level that was left, or null if its entry was not seen. */
    TrackedCpu.@Nullable Frame interruptLeft(long time, TrackedCpu cpu, KernelSink.Interrupt context) {
        TrackedCpu.Frame left = cpu.pop(context);
        if (left != null && cpu.current != null) {
            boolean back = cpu.top().isThread();
            cpu.current.enter(
                    time, back ? Activity.RUNNING : Activity.INTERRUPTED, back ? cpu.index : cpu.top().name, 0);
        }
        return left;
    }

    /** Events of a CPU are missing between two times. */
    void gap(TrackedCpu cpu, long from, long to, UnknownReason reason) {
        vacate(from, cpu, reason);
        cpu.soundFrom = Math.max(cpu.soundFrom, to);
        if (reason == UnknownReason.LOST_EVENTS) {
            cpu.lostEvents = true;
            host.losses.add(from, to);
            host.blockRequests.forgetInFlight();
        } else if (reason == UnknownReason.BEFORE_TRACE) {

            host.start = Math.max(host.start, to);
        }
        if (to > gapEnd) {
            gapEnd = to;
            gapReason = reason;
        }
    }

    private static void vacate(long time, TrackedCpu cpu, UnknownReason reason) {
        TrackedThread thread = cpu.current;
        if (thread != null) {
            thread.phase = TrackedThread.Phase.UNKNOWN;
            thread.enterUnknown(time, reason);
            thread.calls.put(time, KernelThread.NO_CALL, -1);
        }
        cpu.current = null;
        cpu.known = false;
        cpu.soundFrom = Math.max(cpu.soundFrom, time);
        cpu.occupants.put(time, KernelHistory.NOT_KNOWN);
        cpu.leaveInterrupts(time);
    }

    /** If a gap has crossed the open entry of a thread that is off its CPU, the entry is unknown to the gap's end. */
    private void markUnknownAcrossGap(long time, TrackedThread thread) {
        if (thread.states.size() == 1 && thread.born == Long.MIN_VALUE && time >= host.start) {
            thread.enterUnknown(host.start, UnknownReason.UNSEEN);
        }
        if (thread.phase == TrackedThread.Phase.ON_CPU || thread.states.lastStart() >= gapEnd) {
            return;
        }
        thread.phase = TrackedThread.Phase.UNKNOWN;
        thread.wokenEarly = false;
        boolean lost = host.losses.overlaps(thread.states.lastStart(), Long.MAX_VALUE);
        thread.resolve(Activity.UNKNOWN, (lost ? UnknownReason.LOST_EVENTS : gapReason).ordinal(), 0);
        thread.calls.put(thread.states.lastStart(), KernelThread.NO_CALL, -1);
        if (time >= gapEnd) {
            thread.enterUnknown(gapEnd, gapReason == UnknownReason.BEFORE_TRACE ? UnknownReason.UNSEEN : gapReason);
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
        host.end = Math.max(lastEvent, host.losses.lastEndBefore(Long.MAX_VALUE));
        for (TrackedThread thread : threads.all) {
            if (thread.phase != TrackedThread.Phase.DEAD) {
                markUnknownAcrossGap(Long.MIN_VALUE, thread);
                thread.states.truncate(lastEvent);
                thread.enterUnknown(lastEvent, UnknownReason.LOST_EVENTS);
                thread.enterUnknown(host.end, UnknownReason.AFTER_TRACE);
            }
        }
        for (TrackedCpu cpu : host.cpus) {
            cpu.occupants.truncate(lastEvent);
            cpu.occupants.put(lastEvent, KernelHistory.NOT_KNOWN);
        }
    }
}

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
import org.spanwake.engine.internal.source.SwitchState;
import org.spanwake.engine.internal.track.kernel.TrackedThread.Phase;

/** Follows each thread through context switches, wake-ups and lost events. Takes events in order of time. */
final class SchedulerTracker {
    private final TrackedHost host;
    private final ThreadLifetimes threads;
    private final WakerClassifier wakers;
    /** The end of the last gap on any CPU. During one, a thread that is off its CPU may wake and run unseen. */
    private long gapEnd = Long.MIN_VALUE;

    private UnknownReason gapReason = UnknownReason.BEFORE_TRACE;
    private final IntIntHashMap wakeUpsByCpu = new IntIntHashMap();
    private long lastEvent = Long.MIN_VALUE;

    SchedulerTracker(TrackedHost host) {
        this.host = host;
        this.threads = host.threads;
        this.wakers = new WakerClassifier(host);
    }

    /**
     * Notes the time of an event. Only the first and the last event tell when the tracer was really on, because packets
     * begin when a session is created and end when it is flushed.
     */
    void noteEvent(long time) {
        if (lastEvent == Long.MIN_VALUE) {
            for (TrackedCpu cpu : host.cpus) {
                gap(cpu, Long.MIN_VALUE, time, UnknownReason.BEFORE_TRACE);
            }
        }
        lastEvent = time;
    }

    void switched(long time, TrackedCpu cpu, int previousTid, SwitchState state, int nextTid) {
        TrackedThread previous = previousTid == 0 ? null : threads.get(previousTid);
        if (!cpu.isOccupantKnown) {
            backfillOccupant(cpu, previous);
        } else if (cpu.current != previous) {
            host.counters.raise(Counter.SWITCH_MISMATCHES);
            if (cpu.current != null) {
                cpu.current.resolveUnknown(UnknownReason.UNSEEN);
            }
            forgetOccupant(time, cpu, UnknownReason.UNSEEN);
        }
        if (previous != null) {
            switchOut(time, cpu, previous, state);
            previous.preemptedSoftirq = cpu.takeSoftirq();
        }
        TrackedThread next = nextTid == 0 ? null : threads.get(nextTid);
        if (next != null) {
            switchIn(time, cpu, next);
        }
        cpu.setOccupant(time, next, true, state == SwitchState.RUNNABLE);
        if (next != null && next.preemptedSoftirq != null) {
            cpu.resumeSoftirq(time, next.preemptedSoftirq);
            next.preemptedSoftirq = null;
        }
    }

    /** Fills in who has had a CPU since a gap: the thread that the first switch after the gap takes off it. */
    private void backfillOccupant(TrackedCpu cpu, @Nullable TrackedThread thread) {
        if (thread == null) {
            cpu.occupants.put(cpu.completeFrom, KernelHistory.IDLE);
        } else if (thread.phase != Phase.ON_CPU) {
            long since = Math.max(cpu.completeFrom, Math.max(thread.born, thread.lastSwitch));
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
                thread.phase = Phase.ASLEEP;
                thread.enterUnknown(time, UnknownReason.NO_WAKE_UP);
            }
            case DEAD -> {
                thread.phase = Phase.DEAD;
                thread.died = time;
                thread.enterUnknown(time, UnknownReason.EXITED);
            }
            case INVALID -> {
                host.counters.raise(Counter.UNKNOWN_THREAD_STATES);
                thread.phase = Phase.UNKNOWN;
                thread.enterUnknown(time, UnknownReason.UNSEEN);
            }
        }
    }

    private void switchIn(long time, TrackedCpu cpu, TrackedThread thread) {
        if (thread.phase == Phase.ON_CPU) {
            host.counters.raise(Counter.SWITCH_MISMATCHES);
            thread.resolveUnknown(UnknownReason.UNSEEN);
            forgetOccupant(time, host.cpu(thread.cpu), UnknownReason.UNSEEN);
        }
        markUnknownAcrossGap(time, thread);
        applyEarlyWakeUp(thread, cpu.index);
        if (thread.phase == Phase.ASLEEP) {
            host.counters.raise(Counter.MISSING_WAKE_UPS);
        } else if (thread.activity(thread.states.last()) == Activity.UNBORN) {
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        } else if (thread.phase == Phase.RUNNABLE && thread.cpu != cpu.index) {
            // It moved to this CPU at a time that was not recorded.
            thread.resolve(Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        }
        thread.phase = Phase.ON_CPU;
        thread.cpu = cpu.index;
        thread.lastSwitch = time;
        thread.enter(time, Activity.RUNNING, cpu.index, 0);
    }

    /**
     * Applies a wake-up that was seen before its sleep. A {@code sched_waking} can find its thread still on a CPU, on
     * the way to sleep. If {@code sched_wakeup} follows before the switch, the sleep is cancelled. Otherwise the thread
     * is runnable from the moment that it leaves the CPU.
     */
    private void applyEarlyWakeUp(TrackedThread thread, int cpu) {
        if (thread.wokenEarly && thread.phase == Phase.ASLEEP) {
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
        if (thread.phase == Phase.ON_CPU || thread.phase == Phase.RUNNABLE) {
            thread.wokenEarly = true;
            return;
        }
        thread.wokenEarly = false;
        if (thread.states.lastStart() >= gapEnd) {
            wakers.resolve(time, thread, cpu, inWakersContext);
            if (thread.stalls != null) {
                thread.stalls.woken(time);
            }
        }
        if (time >= gapEnd) {
            becomeRunnable(time, thread, targetCpu, Activity.NOT_QUEUED);
        }
    }

    /** Notes whom a futex call woke. Two threads that use the same private futex are in the same process. */
    private void noteFutexWake(long time, TrackedCpu cpu, TrackedThread woken) {
        TrackedThread waker = cpu.current;
        int call = waker == null ? -1 : waker.futexCall();
        if (waker != null && call >= 0 && cpu.top().isThread()) {
            FutexCalls calls = host.evidence.futexCalls();
            calls.woke(call, time, woken.index);
            int wait = woken.futexCall();
            if (wait >= 0 && calls.isPrivate(call) && calls.address(wait) == calls.address(call)) {
                ThreadLifetimes.sameProcess(waker, woken);
            }
        }
    }

    /** The end of a wake-up: the thread is on its target's queue. */
    void queued(long time, int tid, int targetCpu) {
        wakeUpsByCpu.addTo(targetCpu, 1);
        expectOnline(time, targetCpu);
        TrackedThread thread = threads.get(tid);
        markUnknownAcrossGap(time, thread);
        applyEarlyWakeUp(thread, targetCpu);
        if (thread.phase == Phase.RUNNABLE) {
            thread.cpu = targetCpu;
            thread.waking = false;
            long queuedAfter = Math.max(0, time - thread.states.lastStart());
            thread.resolve(Activity.RUNNABLE, targetCpu, (int) Math.min(Activity.NOT_QUEUED, queuedAfter));
        } else if (thread.phase != Phase.ON_CPU && time >= gapEnd) {
            if (thread.phase == Phase.ASLEEP) {
                host.counters.raise(Counter.MISSING_WAKE_UPS);
            }
            becomeRunnable(time, thread, targetCpu, 0);
        }
    }

    void migrated(long time, int tid, int destination) {
        expectOnline(time, destination);
        TrackedThread thread = threads.get(tid);
        markUnknownAcrossGap(time, thread);
        if (thread.phase == Phase.RUNNABLE) {
            // The event precedes the move, so the destination may still go idle once without having seen the thread.
            boolean waking = thread.waking;
            becomeRunnable(waking ? Long.MIN_VALUE : time, thread, destination, Activity.NOT_QUEUED);
            thread.waking = waking;
        }
    }

    private static void becomeRunnable(long time, TrackedThread thread, int cpu, int queuedAfter) {
        thread.phase = Phase.RUNNABLE;
        thread.cpu = cpu;
        thread.waking = queuedAfter == Activity.NOT_QUEUED;
        thread.enter(time, Activity.RUNNABLE, cpu, queuedAfter);
    }

    /** A CPU's events begin at a time, and none before it was overwritten. So the CPU was offline until then. */
    void cameOnline(TrackedCpu cpu, long time) {
        cpu.completeFrom = Math.max(cpu.completeFrom, time);
        cpu.offlineUntil = time;
    }

    /** A thread is sent to a CPU. If that seemed to be offline, it was only untraced, as in a converted snapshot. */
    private void expectOnline(long time, int index) {
        TrackedCpu cpu = index >= 0 && index < host.cpus.length ? host.cpus[index] : null;
        if (cpu != null && time < cpu.offlineUntil) {
            gap(cpu, time, cpu.offlineUntil, UnknownReason.BEFORE_TRACE);
            cpu.offlineUntil = Long.MIN_VALUE;
        }
    }

    /** Events of a CPU are missing between two times. */
    void gap(TrackedCpu cpu, long from, long to, UnknownReason reason) {
        forgetOccupant(from, cpu, reason);
        cpu.completeFrom = Math.max(cpu.completeFrom, to);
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

    private static void forgetOccupant(long time, TrackedCpu cpu, UnknownReason reason) {
        TrackedThread thread = cpu.current;
        if (thread != null) {
            thread.phase = Phase.UNKNOWN;
            thread.enterUnknown(time, reason);
            thread.calls.put(time, KernelThread.NO_CALL, -1);
        }
        cpu.completeFrom = Math.max(cpu.completeFrom, time);
        cpu.setOccupant(time, null, false, false);
    }

    /** If a thread was off its CPU during a gap, marks its last state as unknown up to the end of the gap. */
    private void markUnknownAcrossGap(long time, TrackedThread thread) {
        if (thread.states.size() == 1 && thread.born == Long.MIN_VALUE && time >= host.start) {
            thread.enterUnknown(host.start, UnknownReason.UNSEEN);
        }
        if (thread.phase == Phase.ON_CPU || thread.states.lastStart() >= gapEnd) {
            return;
        }
        thread.phase = Phase.UNKNOWN;
        thread.wokenEarly = false;
        thread.preemptedSoftirq = null;
        boolean lost = host.losses.overlaps(thread.states.lastStart(), Long.MAX_VALUE);
        thread.resolveUnknown(lost ? UnknownReason.LOST_EVENTS : gapReason);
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

    /** Ends the last state of every thread and CPU at the end of the trace. */
    void finish() {
        host.end = Math.max(lastEvent, host.losses.lastEndBefore(Long.MAX_VALUE));
        for (TrackedThread thread : threads.all) {
            if (thread.phase != Phase.DEAD) {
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

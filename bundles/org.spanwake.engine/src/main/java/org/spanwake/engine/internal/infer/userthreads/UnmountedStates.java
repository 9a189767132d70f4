package org.spanwake.engine.internal.infer.userthreads;

import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.store.Timeline;

/** Writes the states of one user-level thread for the times in which it was on no carrier. */
final class UnmountedStates {
    private final KernelHistory kernel;
    private final UserThreadLog log;
    private final UserThread thread;
    private final Timeline transitions;
    private final Timeline states;
    private final PolledPackets polled;

    /** When the thread's last sleep really ended. A packet or a timer ends it before the runtime has noticed. */
    private long woken;

    UnmountedStates(KernelHistory kernel, UserThreadLog log, UserThread thread, Timeline states, PolledPackets polled) {
        this.kernel = kernel;
        this.log = log;
        this.thread = thread;
        this.transitions = thread.transitions;
        this.states = states;
        this.polled = polled;
    }

    /** Adds the states of an entry of its transitions. Returns whether it was a sleep that another thread ended. */
    boolean add(int entry) {
        long from = transitions.start(entry);
        long to = transitions.end(entry);
        Transition transition = thread.transition(entry);
        long readyFrom = Math.min(from, woken == 0 ? from : woken);
        woken = 0;
        if (transition == Transition.ENDED) {
            addUnknown(from, UnknownReason.EXITED);
        } else if (transition == Transition.LOST || thread.losses.overlaps(from, Math.min(to, kernel.end()))) {
            addUnknown(readyFrom, UnknownReason.LOST_EVENTS);
        } else if (to == Long.MAX_VALUE) {
            addUnknown(readyFrom, UnknownReason.AFTER_TRACE);
        } else if (!transition.makesReady()) {
            return addSleep(entry, from, to);
        } else if (thread.transition(entry + 1) == Transition.MOUNTED) {
            addReady(entry, readyFrom, from, to);
            addPauses(readyFrom, to);
        } else {
            addUnknown(readyFrom, UnknownReason.UNSEEN);
        }
        return false;
    }

    private boolean addSleep(int entry, long from, long to) {
        int cause = transitions.second(entry + 1);
        switch (thread.transition(entry + 1)) {
            case WOKEN -> {
                put(from, Activity.WOKEN_BY_THREAD, cause, 0);
                return true;
            }
            case RELEASED -> {
                KernelThread relay = writer(entry + 1);
                if (cause >= 0 && relay.activity(cause) == Activity.WOKEN_BY_THREAD) {
                    woken = relay.states().end(cause);
                    put(from, Activity.WOKEN_BY_THREAD, log.actor(relay.states().first(cause), woken), 0);
                    return true;
                }
                addUnknown(from, UnknownReason.LOCK_HOLDER);
            }
            case TIMED_OUT -> {
                KernelThread relay = writer(entry + 1);
                woken = cause >= 0 && relay.activity(cause) == Activity.WOKEN_BY_TIMER
                        ? relay.states().end(cause)
                        : to;
                put(from, Activity.WOKEN_BY_TIMER, -1, 0);
            }
            case POLLED -> {
                int packet = polled.find(thread, entry);
                woken = packet < 0 ? to : Math.max(from, kernel.packets().time(packet));
                put(from, Activity.WOKEN_BY_PACKET, packet, 0);
            }
            default -> addUnknown(from, UnknownReason.NO_WAKE_UP);
        }
        return false;
    }

    /** Adds the time from the end of a sleep, through the runtime's notice of that, to the next mount. */
    private void addReady(int entry, long sleepEnd, long noticed, long mounted) {
        long from = sleepEnd;
        if (from < noticed && onlyPassedOn(writer(entry), from, noticed)) {
            addSchedulerDelay(writer(entry), from, noticed, 0);
            from = noticed;
        }
        int slot = transitions.second(entry + 1);
        Timeline mounts = log.slots().get(slot).mounts();
        int before = mounts.entryAt(mounted - 1);
        long free = mounts.first(before) < 0 ? Math.max(from, mounts.start(before)) : mounted;
        if (free > from) {
            put(from, Activity.AWAITS_CARRIER, slot, 0);
        }
        if (free < mounted) {
            addSchedulerDelay(writer(entry + 1), free, mounted, 0);
        }
    }

    /** Where the world was stopped, a ready thread waited for the one that had stopped it, and not for a carrier. */
    private void addPauses(long from, long to) {
        Timeline pauses = thread.pauses;
        int first = pauses.entryAt(from);
        if (pauses.first(first) < 0 && pauses.end(first) >= to) {
            return;
        }
        Timeline ready = new Timeline(0, 0);
        ready.copy(states, from, to);
        states.truncate(from);
        for (int entry = first; entry < pauses.size() && pauses.start(entry) < to; entry++) {
            long start = Math.max(from, pauses.start(entry));
            int stopper = pauses.first(entry);
            if (stopper < 0 || stopper == thread.index) {
                states.copy(ready, start, Math.min(to, pauses.end(entry)));
            } else {
                put(start, Activity.WOKEN_BY_THREAD, stopper, 0);
            }
        }
    }

    /** Whether a thread was watching for what ended the sleep. In Go, nobody polls while every P is taken. */
    private boolean onlyPassedOn(KernelThread relay, long from, long to) {
        Timeline mounts = log.mounts().get(relay.index());
        int last = mounts == null ? -1 : mounts.entryAt(to);
        int sleep = relay.lastSleep(from, to);
        return (mounts == null || (mounts.first(last) < 0 && mounts.start(last) <= from))
                && (sleep < 0 || relay.activity(sleep) == Activity.WOKEN_BY_PACKET);
    }

    /**
     * Adds time in which the runtime's own threads were getting round to this one. It counts as a wait for a CPU. Where
     * they waited for one themselves, it is for the same CPU, so that a neighbour or a limit is named.
     */
    private void addSchedulerDelay(KernelThread helper, long from, long to, int wakers) {
        Timeline own = helper.states();
        int sleep = helper.lastSleep(from, to);
        long awake = helper.awakeSince(from, to);
        if (sleep >= 0 && helper.activity(sleep) == Activity.WOKEN_BY_THREAD && wakers < Thresholds.MAX_WAKERS) {
            addSchedulerDelay(kernel.threads().get(own.first(sleep)), from, awake, wakers + 1);
        } else if (sleep >= 0 && helper.activity(sleep) == Activity.UNKNOWN) {
            put(from, Activity.UNKNOWN, own.first(sleep), own.second(sleep));
        } else {
            put(from, Activity.RUNNABLE, -1, Activity.NOT_QUEUED);
        }
        for (int entry = own.entryAt(awake); awake < to && entry < own.size() && own.start(entry) < to; entry++) {
            long start = Math.max(awake, own.start(entry));
            boolean waits = helper.activity(entry) == Activity.RUNNABLE;
            int queued = !waits || own.second(entry) == Activity.NOT_QUEUED
                    ? Activity.NOT_QUEUED
                    : (int) Math.max(0, own.start(entry) + own.second(entry) - start);
            states.change(start, Activity.RUNNABLE.ordinal(), waits ? own.first(entry) : -1, queued);
        }
    }

    private KernelThread writer(int entry) {
        return kernel.threads().get(transitions.first(entry));
    }

    private void addUnknown(long time, UnknownReason reason) {
        put(time, Activity.UNKNOWN, reason.ordinal(), 0);
    }

    private void put(long time, Activity activity, int argument, int extra) {
        states.put(time, activity.ordinal(), argument, extra);
    }
}

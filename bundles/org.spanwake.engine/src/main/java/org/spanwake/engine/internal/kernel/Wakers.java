package org.spanwake.engine.internal.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Need;

/** Decides what a wake-up event means, from what its CPU was executing. No such event names its waker. */
final class Wakers {
    private static final Pattern WAKING_CALLS =
            Pattern.compile("futex.*|p?writev?\\d*|send.*|readv?|recv.*|close|shutdown|"
                    + "connect|exit(_group)?|execve|t?g?kill|flock|fcntl");
    private static final Set<String> SLEEPS = Set.of("nanosleep", "clock_nanosleep");

    private final KernelHistory history;
    private final boolean interruptsRecorded;
    private final Map<String, Boolean> wakingCalls = new HashMap<>();

    Wakers(KernelHistory history) {
        this.history = history;
        interruptsRecorded = history.has(Need.INTERRUPTS) && history.has(Need.TIMERS);
    }

    /**
     * Writes the cause into the sleeper's open entry.
     *
     * @param inWakersContext false for a {@code sched_wakeup} on the target's CPU, which may be running on behalf of a
     *     waker elsewhere
     */
    void resolve(KernelThread sleeper, Cpu cpu, boolean inWakersContext) {
        Cpu.Frame frame = cpu.top();
        KernelThread current = cpu.current;
        int extra = sleeper.uninterruptible ? 1 : 0;
        if (frame.context != Cpu.Context.THREAD) {
            byInterrupt(sleeper, frame, frame.name);
        } else if (current == null) {
            if (!cpu.known && !cpu.lostEvents && interruptsRecorded && inWakersContext) {
                sleeper.resolve(Activity.WOKEN_FROM_CPU, cpu.index, extra);
            } else {
                unknown(
                        sleeper,
                        cpu.known
                                ? Unknown.UNRECORDED_INTERRUPT
                                : cpu.lostEvents ? Unknown.LOST_EVENTS : Unknown.DOUBTFUL_WAKER);
            }
        } else if (isInterruptThread(current)) {
            byInterrupt(sleeper, frame, history.names.id(current.name));
        } else if ((interruptsRecorded && inWakersContext) || isPlausible(current, sleeper)) {
            sleeper.resolve(Activity.WOKEN_BY_THREAD, current.index, extra);
        } else {
            history.counters().raise(Counter.DOUBTFUL_WAKE_UPS);
            unknown(sleeper, Unknown.DOUBTFUL_WAKER);
        }
    }

    /** Threaded handlers and NAPI pollers. ksoftirqd needs no such test: its work lies between softirq events. */
    static boolean isInterruptThread(KernelThread thread) {
        return thread.name.startsWith("irq/") || thread.name.startsWith("napi/");
    }

    private static void byInterrupt(KernelThread sleeper, Cpu.Frame frame, int name) {
        if (frame.blockRequest >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_DISK, frame.blockRequest, 0);
        } else if (frame.packet >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_PACKET, frame.packet, 0);
        } else if (frame.meaning != Activity.UNKNOWN) {
            sleeper.resolve(frame.meaning, frame.timerCallback, 0);
        } else {
            sleeper.resolve(Activity.UNKNOWN, Unknown.OTHER_INTERRUPT.ordinal(), name);
        }
    }

    /**
     * Where an unseen interrupt could be the waker, the thread is believed only in a call that is made to wake others.
     */
    private boolean isPlausible(KernelThread waker, KernelThread sleeper) {
        String call = history.callName(waker, waker.calls.last());
        return wakingCalls.computeIfAbsent(
                        call, name -> WAKING_CALLS.matcher(name).matches())
                && !SLEEPS.contains(history.callName(sleeper, sleeper.calls.last()));
    }

    private static void unknown(KernelThread sleeper, Unknown reason) {
        sleeper.resolve(Activity.UNKNOWN, reason.ordinal(), 0);
    }
}

package org.spanwake.engine.internal.track.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;

/** Decides what a wake-up event means, from what its CPU was executing. No such event names its waker. */
final class WakerClassifier {
    private static final Pattern WAKING_CALLS =
            Pattern.compile("futex.*|p?writev?\\d*|send.*|readv?|recv.*|close|shutdown|"
                    + "connect|exit(_group)?|execve|t?g?kill|flock|fcntl");
    private static final Set<String> SLEEPS = Set.of("nanosleep", "clock_nanosleep");

    private final TrackedHost host;
    private final boolean interruptsRecorded;
    private final Map<String, Boolean> wakingCalls = new HashMap<>();

    WakerClassifier(TrackedHost host) {
        this.host = host;
        interruptsRecorded =
                host.capabilities.contains(Capability.INTERRUPTS) && host.capabilities.contains(Capability.TIMERS);
    }

    /**
     * Writes the cause into the sleeper's open entry.
     *
     * @param inWakersContext false for a {@code sched_wakeup} on the target's CPU, which may be running on behalf of a
     *     waker elsewhere
     */
    void resolve(TrackedThread sleeper, TrackedCpu cpu, boolean inWakersContext) {
        TrackedCpu.Frame frame = cpu.top();
        TrackedThread current = cpu.current;
        int extra = sleeper.uninterruptible ? 1 : 0;
        if (!frame.isThread()) {
            byInterrupt(sleeper, frame, frame.name);
        } else if (current == null) {
            if (!cpu.known && !cpu.lostEvents && interruptsRecorded && inWakersContext) {
                sleeper.resolve(Activity.WOKEN_FROM_CPU, cpu.index, extra);
            } else {
                unknown(
                        sleeper,
                        cpu.known
                                ? UnknownReason.UNRECORDED_INTERRUPT
                                : cpu.lostEvents ? UnknownReason.LOST_EVENTS : UnknownReason.DOUBTFUL_WAKER);
            }
        } else if (isInterruptThread(current)) {
            byInterrupt(sleeper, frame, host.names.id(current.name));
        } else if ((interruptsRecorded && inWakersContext) || isPlausible(current, sleeper)) {
            sleeper.resolve(Activity.WOKEN_BY_THREAD, current.index, extra);
        } else {
            host.counters.raise(Counter.DOUBTFUL_WAKE_UPS);
            unknown(sleeper, UnknownReason.DOUBTFUL_WAKER);
        }
    }

    /** Threaded handlers and NAPI pollers. ksoftirqd needs no such test: its work lies between softirq events. */
    static boolean isInterruptThread(TrackedThread thread) {
        return thread.name.startsWith("irq/") || thread.name.startsWith("napi/");
    }

    private static void byInterrupt(TrackedThread sleeper, TrackedCpu.Frame frame, int name) {
        if (frame.blockRequest >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_DISK, frame.blockRequest, 0);
        } else if (frame.packet >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_PACKET, frame.packet, 0);
        } else if (frame.meaning != Activity.UNKNOWN) {
            sleeper.resolve(frame.meaning, frame.timerCallback, 0);
        } else {
            sleeper.resolve(Activity.UNKNOWN, UnknownReason.OTHER_INTERRUPT.ordinal(), name);
        }
    }

    /**
     * Where an unseen interrupt could be the waker, the thread is believed only in a call that is made to wake others.
     */
    private boolean isPlausible(TrackedThread waker, TrackedThread sleeper) {
        String call = host.callName(waker);
        return wakingCalls.computeIfAbsent(
                        call, name -> WAKING_CALLS.matcher(name).matches())
                && !SLEEPS.contains(host.callName(sleeper));
    }

    private static void unknown(TrackedThread sleeper, UnknownReason reason) {
        sleeper.resolve(Activity.UNKNOWN, reason.ordinal(), 0);
    }
}

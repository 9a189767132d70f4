package org.spanwake.engine.internal.track.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;

/** Works out what woke a thread. A wake-up event does not say, so this goes by what its CPU was executing. */
final class WakerClassifier {
    private static final Pattern WAKING_CALLS =
            Pattern.compile("futex.*|p?writev?\\d*|send.*|readv?|recv.*|close|shutdown|"
                    + "connect|exit(_group)?|execve|t?g?kill|flock|fcntl");
    private static final Set<String> SLEEPS = Set.of("nanosleep", "clock_nanosleep");

    /** A completion wakes its waiters within microseconds. This allows for an emulator. */
    private static final long MAX_COMPLETION_NANOS = 200_000;

    /** A wake-up that another CPU has queued is carried out within this time. */
    private static final long MAX_QUEUED_WAKE_NANOS = 1_000_000;

    private final TrackedHost host;
    private final boolean interruptsRecorded;
    private final Map<String, Boolean> wakingCalls = new HashMap<>();

    WakerClassifier(TrackedHost host) {
        this.host = host;
        interruptsRecorded =
                host.capabilities.contains(Capability.INTERRUPTS) && host.capabilities.contains(Capability.TIMERS);
    }

    /**
     * Writes the cause of a wake-up into the sleeper's last state.
     *
     * @param inWakersContext false for a {@code sched_wakeup} on the target's CPU, which may be running on behalf of a
     *     waker elsewhere
     */
    void resolve(long time, TrackedThread sleeper, TrackedCpu cpu, boolean inWakersContext) {
        TrackedCpu.Frame frame = cpu.top();
        TrackedThread current = cpu.current;
        int extra = sleeper.uninterruptible ? 1 : 0;
        if (!frame.isThread() || followsCompletion(time, sleeper, cpu)) {
            resolveInterrupt(sleeper, frame, frame.name);
        } else if (current == null) {
            if (cpu.isOccupantKnown) {
                sleeper.resolveUnknown(UnknownReason.UNRECORDED_INTERRUPT);
            } else if (!cpu.lostEvents && interruptsRecorded && inWakersContext) {
                sleeper.resolve(Activity.WOKEN_FROM_CPU, cpu.index, extra);
            } else {
                sleeper.resolveUnknown(cpu.lostEvents ? UnknownReason.LOST_EVENTS : UnknownReason.DOUBTFUL_WAKER);
            }
        } else if (isInterruptThread(current)) {
            resolveInterrupt(sleeper, frame, host.names.id(current.name));
        } else if ((interruptsRecorded && inWakersContext)
                || (isPlausibleWaker(current, sleeper)
                        && (inWakersContext || isLocalWakeUp(time, cpu, current, sleeper)))) {
            sleeper.resolve(Activity.WOKEN_BY_THREAD, current.index, extra);
        } else {
            host.counters.raise(Counter.DOUBTFUL_WAKE_UPS);
            sleeper.resolveUnknown(UnknownReason.DOUBTFUL_WAKER);
        }
    }

    /**
     * Whether a wake-up outside any recorded interrupt is that of a block request's completion. Before Linux 5.12 a
     * request can complete in an inter-processor interrupt, which has no event by default.
     */
    private boolean followsCompletion(long time, TrackedThread sleeper, TrackedCpu cpu) {
        int request = cpu.top().blockRequest;
        return request >= 0
                && time - host.blockRequests.completed(request) <= MAX_COMPLETION_NANOS
                && (sleeper.uninterruptible || cpu.current == null || sleeper.name.startsWith("kworker/"));
    }

    /**
     * Whether a thread is a threaded interrupt handler or a NAPI poller. ksoftirqd needs no such test, because softirq
     * events surround its work.
     */
    static boolean isInterruptThread(TrackedThread thread) {
        return thread.name.startsWith("irq/")
                || thread.name.startsWith("napi/")
                || thread.name.startsWith("backlog_napi/");
    }

    private static void resolveInterrupt(TrackedThread sleeper, TrackedCpu.Frame frame, int name) {
        int extra = sleeper.uninterruptible ? 1 : 0;
        if (frame.blockRequest >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_DISK, frame.blockRequest, extra);
        } else if (frame.packet >= 0) {
            sleeper.resolve(Activity.WOKEN_BY_PACKET, frame.packet, extra);
        } else if (frame.meaning != Activity.UNKNOWN) {
            sleeper.resolve(frame.meaning, frame.timerCallback, extra);
        } else {
            sleeper.resolve(Activity.UNKNOWN, UnknownReason.OTHER_INTERRUPT.ordinal(), name);
        }
    }

    /**
     * Whether the running thread, and not an unrecorded interrupt, is the likely waker. It must be in a call that wakes
     * others, and the sleeper must not be in a plain sleep.
     */
    private boolean isPlausibleWaker(TrackedThread waker, TrackedThread sleeper) {
        return isInWakingCall(waker) && !SLEEPS.contains(host.callName(sleeper));
    }

    private boolean isInWakingCall(@Nullable TrackedThread thread) {
        return thread != null
                && wakingCalls.computeIfAbsent(
                        host.callName(thread),
                        name -> WAKING_CALLS.matcher(name).matches());
    }

    /**
     * Whether a wake-up that was logged on its target's CPU also began there. It did if both threads use one futex, or
     * if no other CPU was doing anything that could have sent it.
     */
    private boolean isLocalWakeUp(long time, TrackedCpu cpu, TrackedThread waker, TrackedThread sleeper) {
        FutexCalls calls = host.evidence.futexCalls();
        if (waker.futexCall() >= 0 && sleeper.futexCall() >= 0) {
            return calls.address(waker.futexCall()) == calls.address(sleeper.futexCall());
        }
        return Stream.of(host.cpus)
                .filter(other -> other != cpu)
                .noneMatch(other -> other.lastEvent > time - MAX_QUEUED_WAKE_NANOS || isInWakingCall(other.current));
    }
}

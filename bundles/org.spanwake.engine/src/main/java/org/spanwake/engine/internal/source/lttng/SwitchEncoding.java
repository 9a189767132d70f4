package org.spanwake.engine.internal.source.lttng;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.source.SwitchState;

/** Decodes {@code sched_switch}'s {@code prev_state}, whose bits depend on the kernel and on lttng-modules. */
public enum SwitchEncoding {
    /** Before Linux 3.9: the scheduler's own bits, with 512 for preemption. */
    RAW_BEFORE_PARKING,
    /** Linux 3.9 to 4.13: 512 is parked, and the mark of preemption is 1024, 2048 or 4096. */
    RAW_BEFORE_4_14,
    /** From Linux 4.14 with modules before 2.9.15, 2.10.12 and 2.11: the scheduler's own, renumbered bits. */
    RAW,
    /** From Linux 4.14 with later modules: one bit, as in /proc, with 256 for preemption. */
    REPORTED;

    private static final Pattern RELEASE = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})");

    /** Chooses by the versions of the kernel and of lttng-modules. An unreadable release counts as a current kernel. */
    public static SwitchEncoding of(String kernelRelease, int major, int minor, int patch) {
        Matcher release = RELEASE.matcher(kernelRelease);
        int kernel = release.lookingAt()
                ? Integer.parseInt(release.group(1)) * 1000 + Integer.parseInt(release.group(2))
                : Integer.MAX_VALUE;
        if (kernel < 4014) {
            return kernel < 3009 ? RAW_BEFORE_PARKING : RAW_BEFORE_4_14;
        }
        boolean old = major == 2 && (minor < 9 || (minor == 9 && patch < 15) || (minor == 10 && patch < 12));
        return old ? RAW : REPORTED;
    }

    public SwitchState decode(long state) {
        return switch (this) {
            case RAW_BEFORE_PARKING -> raw(state, 64, 256);
            case RAW_BEFORE_4_14 -> raw(state, 64, 256 | 512);
            case RAW -> raw(state, 128, 64 | 512);
            case REPORTED -> reported(state);
        };
    }

    /**
     * Decodes the scheduler's own bits. {@code otherSleeps} are the bits of TASK_WAKING and TASK_PARKED. TASK_IDLE is
     * 1024 with the uninterruptible bit.
     */
    private static SwitchState raw(long state, int dead, int otherSleeps) {
        if (state < 0 || state >= 8192) {
            return SwitchState.INVALID;
        } else if ((state & (dead | 16 | 32)) != 0) {
            return SwitchState.DEAD;
        } else if ((state & 2) != 0) {
            return (state & 1024) != 0 ? SwitchState.SLEEPING : SwitchState.UNINTERRUPTIBLE;
        }
        return (state & (1 | 4 | 8 | otherSleeps)) != 0 ? SwitchState.SLEEPING : SwitchState.RUNNABLE;
    }

    /** Decodes the states of /proc. Linux 4.14 itself still marked preemption with 4096. */
    private static SwitchState reported(long state) {
        return switch (state == (int) state ? (int) state : -1) {
            case 0, 256, 4096 -> SwitchState.RUNNABLE;
            case 1, 4, 8, 64, 128 -> SwitchState.SLEEPING;
            case 2 -> SwitchState.UNINTERRUPTIBLE;
            case 16, 32 -> SwitchState.DEAD;
            default -> SwitchState.INVALID;
        };
    }
}

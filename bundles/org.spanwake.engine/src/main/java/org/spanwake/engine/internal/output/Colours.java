package org.spanwake.engine.internal.output;

import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.Cause;

/**
 * The colours of causes and states, built around Okabe and Ito's hues, which colour-blind readers can tell apart. None
 * is close to black or white.
 */
public final class Colours {

    private Colours() {}

    /** A state's colour, as {@code #RRGGBB}. */
    public static String of(State state) {
        return switch (state) {
            case RUNNING -> "#009E73";
            case INTERRUPT -> "#8F6BD1";
            case PREEMPTED -> "#E69F00";
            case THROTTLED -> "#D5341A";
            case TIMER -> "#3D9BE0";
            case DISK -> "#94602E";
            case NETWORK -> "#E08FBE";
            case UNKNOWN -> "#E3DBA4";
        };
    }

    /** A cause's colour. A cause that matches a state has that state's colour. */
    public static String of(Cause cause) {
        return switch (cause) {
            case CPU -> of(State.RUNNING);
            case CPU_WAIT -> of(State.PREEMPTED);
            case THROTTLED -> of(State.THROTTLED);
            case LOCK -> "#BDBDBD";
            case POOL -> "#6A4FC8";
            case QUEUE -> "#7C8794";
            case DEPENDENCY -> "#7FD6E0";
            case DISK -> of(State.DISK);
            case NETWORK -> of(State.NETWORK);
            case PAUSE -> "#F0E442";
            case MEMORY -> "#A8326E";
            case SLEEP -> of(State.TIMER);
            case UNKNOWN -> of(State.UNKNOWN);
        };
    }
}

package org.spanwake.engine.internal.export;

import org.spanwake.engine.internal.graph.State;

/**
 * The colours of states: Okabe and Ito's hues, which colour-blind readers can tell apart. None is close to black or
 * white.
 */
public final class Colours {
    /** For time that another request owns. */
    public static final String BLOCKED = "#BDBDBD";

    private Colours() {}

    /** As {@code #RRGGBB}. */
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
}

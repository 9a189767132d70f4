package org.spanwake.engine.internal.source.golang;

import java.util.List;

/** A goroutine's stack. All events of a generation that have the same one share an object. */
final class GoStack {
    static final GoStack EMPTY = new GoStack(List.of());

    record Frame(String function, String file, int line) {}

    /** The innermost first. */
    final List<Frame> frames;

    GoStack(List<Frame> frames) {
        this.frames = frames;
    }
}

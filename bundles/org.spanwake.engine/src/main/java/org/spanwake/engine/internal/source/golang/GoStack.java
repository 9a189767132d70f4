package org.spanwake.engine.internal.source.golang;

import java.util.List;
import org.spanwake.engine.internal.model.stacks.StackTable;

/** A goroutine's stack. All events of a generation that have the same one share an object. */
final class GoStack {
    static final GoStack EMPTY = new GoStack(List.of());

    record Frame(String function, String file, int line) {}

    /** The innermost first. */
    final List<Frame> frames;

    private int number = StackTable.EMPTY;

    GoStack(List<Frame> frames) {
        this.frames = frames;
    }

    /** Its number in the recording's table, to which it is added the first time. */
    int numberIn(StackTable table) {
        if (number == StackTable.EMPTY) {
            number = table.add(frames.stream().map(GoNames::frame).toList());
        }
        return number;
    }
}

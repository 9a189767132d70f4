package org.spanwake.core.providers;

import java.util.List;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.text.Words;

/** Writes a stack for the Details view, so that two fit on a screen: long runs of libraries' frames are folded. */
final class StackText {
    /** How many of a library's frames are shown above the innermost frame of the application, at each end. */
    private static final int KEPT = 1;

    /** How many frames are shown of a stack that has none of the application. */
    private static final int KEPT_ALONE = 8;

    private static final String INDENT = "    ";

    private StackText() {}

    /** Adds a heading and the frames, the innermost first, unless the stack is not known. */
    static void add(LinkedText text, String heading, Stacks stacks, int stack) {
        List<CodeFrame> frames = stacks.table().frames(stack);
        if (frames.isEmpty()) {
            return;
        }
        text.endLine().bold(heading).endLine();
        for (int from = 0; from < frames.size(); ) {
            int to = from;
            while (to < frames.size() && !stacks.isApplication(frames.get(to))) {
                to++;
            }
            int inner = from > 0 ? 0 : to == frames.size() ? KEPT_ALONE : KEPT;
            addLibrary(text, frames.subList(from, to), inner, from == 0 && to < frames.size() ? KEPT : 0);
            if (to < frames.size()) {
                text.plain(INDENT + line(frames.get(to))).endLine();
            }
            from = to + 1;
        }
    }

    /** Adds a run of frames, of which only some at its inner and its outer end are named. */
    private static void addLibrary(LinkedText text, List<CodeFrame> run, int inner, int outer) {
        int folded = run.size() - inner - outer;
        for (int i = 0; i < run.size(); i++) {
            if (folded < 2 || i < inner || i >= inner + folded) {
                text.italic(INDENT + line(run.get(i))).endLine();
            } else if (i == inner) {
                text.italic(INDENT + "\u2026 " + Words.count(folded, "frame") + " of libraries")
                        .endLine();
            }
        }
    }

    private static String line(CodeFrame frame) {
        return frame.file().isEmpty() ? frame.id() : frame.function() + "  " + frame.file() + ":" + frame.line();
    }
}

package org.spanwake.core.providers;

import java.util.List;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.SegmentCode;
import org.spanwake.engine.internal.text.Words;

/**
 * Writes a segment's code for the Details view: the stacks at the selected instant, or else those that most of the
 * segment had. Runs of libraries' frames are folded, so that two stacks fit on a screen.
 */
final class StackText {
    /** How many of a library's frames are shown above the innermost frame of the application, at each end. */
    private static final int KEPT = 1;

    /** How many frames are shown of a stack that has none of the application. */
    private static final int KEPT_ALONE = 8;

    private static final String INDENT = "    ";

    private final Stacks stacks;
    private final boolean held;
    private final PathCode now;

    // Where the request's stack and the other thread's come from.
    private final PathCode own;
    private final PathCode other;

    /** The extent is the start and the end of the segment around the instant. */
    StackText(Requests requests, int span, Segment instant, long[] extent) {
        stacks = requests.analysis().stacks();
        held = !instant.blame().holder().isEmpty();
        SegmentCode codes = new SegmentCode(requests.graph(), stacks);
        now = codes.walk(span, instant.start()).until(instant.end());
        PathCode mostly = codes.walk(span, extent[0]).until(extent[1]);
        own = now.stack() == StackTable.EMPTY ? mostly : now;
        other = now.holderStack() == StackTable.EMPTY ? mostly : now;
    }

    /** Adds a line for each of the application's two frames. */
    void addFrames(LinkedText text) {
        text.field("In", stacks.frameLabel(own.stack()))
                .field(held ? "The holder is in" : "The other thread is in", stacks.frameLabel(other.holderStack()))
                .field("Lock class", own.awaited().lockClass())
                .field("Pause", now.pause());
    }

    void addStacks(LinkedText text, String offset) {
        String whose = held ? "Stack of the holder" : "Stack of the thread that it waited for";
        add(text, "Stack of this request" + when(own, offset), own.stack());
        add(text, whose + when(other, offset), other.holderStack());
        if (!stacks.isEmpty()
                && (own.stack() == StackTable.EMPTY || (held && other.holderStack() == StackTable.EMPTY))) {
            String lacking = own.stack() == StackTable.EMPTY ? "this request" : "the holder";
            text.endLine()
                    .italic("No stack of " + lacking + " was recorded here.")
                    .endLine();
        }
    }

    private String when(PathCode code, String offset) {
        return code == now ? " at " + offset : " for most of the segment";
    }

    /** Adds a heading and the frames, the innermost first, unless the stack is not known. */
    private void add(LinkedText text, String heading, int stack) {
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

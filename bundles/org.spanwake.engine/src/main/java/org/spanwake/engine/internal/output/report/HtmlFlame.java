package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.util.Map;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathStacks;

/** A flame graph, hanging from the top, as boxes within boxes. A box that is hidden leaves its width to the others. */
final class HtmlFlame {
    /** Frames below this part of all time are left out. */
    private static final int VISIBLE = 1000;

    private static final int DEEPEST = 40;
    private static final int MOST_FRAMES = 2000;

    private final Html html;
    private long total;
    private int frames;

    HtmlFlame(Html html) {
        this.html = html;
    }

    void write(PathStacks all) throws IOException {
        total = all.nanos();
        html.add("<div class=\"flame\">");
        frame(new PathStacks.Frame(PathStacks.Level.SPAN, "all requests"), all, 0);
        html.add("</div>\n");
    }

    private void frame(PathStacks.Frame frame, PathStacks stack, int depth) throws IOException {
        frames++;
        String style =
                switch (frame.level()) {
                    case SPAN -> "span";
                    case WAIT -> "wait";
                    case BLOCKER -> Cause.LOCK.key();
                    case STATE -> frame.name();
                };
        html.add(
                "<div style=\"flex:%s\"><button class=\"%s\" title=\"%s: %s (%s)\">%3$s</button><div>",
                weight(stack.nanos()),
                style,
                Html.name(frame.name()),
                Words.duration(stack.nanos()),
                Words.percent(Words.share(stack.nanos(), total)));
        long left = stack.nanos();
        for (Map.Entry<PathStacks.Frame, PathStacks> child : stack.children()) {
            if (child.getValue().nanos() >= total / VISIBLE && depth < DEEPEST && frames < MOST_FRAMES) {
                frame(child.getKey(), child.getValue(), depth + 1);
                left -= child.getValue().nanos();
            }
        }
        html.add(
                left == 0 || left == stack.nanos() ? "</div></div>" : "<div style=\"flex:%s\"></div></div></div>",
                weight(left));
    }

    /** Weights that add up to less than one would not fill their row. */
    private long weight(long nanos) {
        return Math.max(1, Math.round(1e6 * Words.share(nanos, total)));
    }
}

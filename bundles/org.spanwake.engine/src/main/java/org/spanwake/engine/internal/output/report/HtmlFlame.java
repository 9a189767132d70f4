package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.util.Map;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathStacks;

/** Draws a flame graph from the top down, as nested boxes. When a zoom hides a box, its siblings take its width. */
final class HtmlFlame {
    /** A frame is drawn only if it takes at least 1/1000 of all time. */
    private static final int VISIBLE_DIVISOR = 1000;

    private static final int DEEPEST = 80;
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
                    case APPLICATION, LIBRARY -> Words.id(frame.level());
                    case WAIT -> "wait";
                    case BLOCKER -> Cause.LOCK.key();
                    case STATE -> frame.name();
                };
        html.add("<div style=\"flex:%s\"><button class=\"%s\"", weight(stack.nanos()), style);
        html.add(
                " title=\"%s: %s (%s)\">%1$s</button><div>",
                Html.name(frame.name()), Words.duration(stack.nanos()), Words.percent(stack.nanos(), total));
        long undrawn = stack.nanos();
        for (Map.Entry<PathStacks.Frame, PathStacks> child : stack.children()) {
            if (child.getValue().nanos() >= total / VISIBLE_DIVISOR && depth < DEEPEST && frames < MOST_FRAMES) {
                frame(child.getKey(), child.getValue(), depth + 1);
                undrawn -= child.getValue().nanos();
            }
        }
        boolean needsFiller = undrawn != 0 && undrawn != stack.nanos();
        html.add(needsFiller ? "<div style=\"flex:%s\"></div></div></div>" : "</div></div>", weight(undrawn));
    }

    /** A box's CSS flex weight. It is at least 1, because weights that add up to less would not fill their row. */
    private long weight(long nanos) {
        return Math.max(1, Math.round(1e6 * Words.share(nanos, total)));
    }
}

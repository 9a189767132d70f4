package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathStacks;

/** Folded stacks for flame graphs: a line for each stack of {@link PathStacks}, with its nanoseconds. */
final class FoldedFormat {
    private FoldedFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Deque<Map.Entry<String, PathStacks>> pending = new ArrayDeque<>(
                List.of(Map.entry("", PathStacks.of(job.analysis().graph(), job.requests(), job.progress()))));
        while (!pending.isEmpty()) {
            Map.Entry<String, PathStacks> stack = pending.pop();
            List<Map.Entry<PathStacks.Frame, PathStacks>> children =
                    stack.getValue().children();
            if (children.isEmpty() && stack.getValue().nanos() > 0) {
                out.write(stack.getKey().substring(1) + " " + stack.getValue().nanos() + "\n");
            }
            for (int i = children.size() - 1; i >= 0; i--) {
                String name = Words.printable(children.get(i).getKey().name()).replace(';', ',');
                pending.push(
                        Map.entry(stack.getKey() + ";" + name, children.get(i).getValue()));
            }
        }
    }
}

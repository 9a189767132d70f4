package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.text.Words;

/** Folded stacks for flame graphs: a line for each stack of {@link PathStacks}, with its nanoseconds. */
final class FoldedFormat implements ExportFormat {
    @Override
    public String id() {
        return "folded";
    }

    @Override
    public String title() {
        return "Folded stacks for a flame graph";
    }

    @Override
    public String extension() {
        return "folded";
    }

    @Override
    public void write(ExportJob job, Writer out) throws IOException {
        Deque<Map.Entry<String, PathStacks>> pending =
                new ArrayDeque<>(List.of(Map.entry("", PathStacks.of(job.analysis(), job.requests(), job.progress()))));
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

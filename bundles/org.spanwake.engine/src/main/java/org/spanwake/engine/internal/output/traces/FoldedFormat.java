package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathStacker;
import org.spanwake.engine.internal.totals.PathStacks;

/** Writes folded stacks for flame graphs: a line for each stack of {@link PathStacks}, with its nanoseconds. */
final class FoldedFormat {
    private FoldedFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        record Stack(String frames, PathStacks node) {}
        Deque<Stack> pending = new ArrayDeque<>();
        Analysis analysis = job.analysis();
        pending.push(new Stack(
                "",
                PathStacker.stack(
                        analysis.graph(),
                        analysis.stacks(),
                        PathStacker.Detail.ALL_FRAMES,
                        job.requests(),
                        job.progress())));
        while (!pending.isEmpty()) {
            Stack stack = pending.pop();
            List<Map.Entry<PathStacks.Frame, PathStacks>> children = stack.node.children();
            if (children.isEmpty() && stack.node.nanos() > 0) {
                out.write(stack.frames.substring(1) + " " + stack.node.nanos() + "\n");
            }
            for (int i = children.size() - 1; i >= 0; i--) {
                String name = Words.printable(children.get(i).getKey().name()).replace(';', ',');
                pending.push(
                        new Stack(stack.frames + ";" + name, children.get(i).getValue()));
            }
        }
    }
}

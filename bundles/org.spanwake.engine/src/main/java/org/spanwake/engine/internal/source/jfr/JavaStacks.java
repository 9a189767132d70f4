package org.spanwake.engine.internal.source.jfr;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.StackTable;

/** Turns JFR's stacks into those of a {@link StackTable}. The parser makes one object for each stack and method. */
final class JavaStacks {

    /** Stands for the outer frames of a stack that was deeper than JFR records, by default 64. */
    private static final CodeFrame TRUNCATED = new CodeFrame("(outer frames cut)", "(outer frames cut)", "", 0, true);

    /** A method, and the number of its frame for each line. A method that stacks leave out has no name. */
    private record Method(String function, IntIntHashMap frames) {}

    private final StackTable table;

    // Both keys compare by identity, and are dropped once the parser has left their chunk.
    private final Map<RecordedStackTrace, Integer> stacks = new WeakHashMap<>();
    private final Map<RecordedMethod, Method> methods = new WeakHashMap<>();

    JavaStacks(StackTable table) {
        this.table = table;
    }

    int number(@Nullable RecordedStackTrace stack) {

        return stack == null ? StackTable.EMPTY : stacks.computeIfAbsent(stack, this::add);
    }

    private int add(RecordedStackTrace recorded) {
        List<RecordedFrame> frames = recorded.getFrames();
        int stack = recorded.isTruncated() ? table.add(List.of(TRUNCATED)) : StackTable.EMPTY;
        for (int i = frames.size() - 1; i >= 0; i--) {
            Method method = methods.computeIfAbsent(frames.get(i).getMethod(), JavaStacks::describe);
            if (!method.function.isEmpty()) {
                stack = table.push(
                        stack, frame(method, Math.max(0, frames.get(i).getLineNumber())));
            }
        }
        return stack;
    }

    /** Leaves out what the JVM hides from its own stack traces, such as a lambda's class, and our own hook on parks. */
    private static Method describe(@Nullable RecordedMethod method) {
        String function =
                method == null || method.isHidden() ? "" : method.getType().getName() + "." + method.getName();
        return new Method(
                function.startsWith("org.spanwake.") && function.contains(".ParkEvent") ? "" : function,
                new IntIntHashMap());
    }

    private int frame(Method method, int line) {
        int number = method.frames.getOrDefault(line, -1);
        if (number < 0) {
            String function = method.function;
            String name = function.substring(function.lastIndexOf('.', function.lastIndexOf('.') - 1) + 1);
            number = table.number(new CodeFrame(function, name, "", line, JavaLibraries.contain(function)));
            method.frames.put(line, number);
        }
        return number;
    }
}

package org.spanwake.engine.internal.model.stacks;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Row;

/**
 * All that a recording says of the code that its threads were in.
 *
 * @param hosts by the host's index. Later hosts have no stacks, and the list is empty if none has any
 * @param packages the application's packages, as the user named them. If there are none, the application is whatever
 *     is no {@link CodeFrame#library}
 */
public record Stacks(StackTable table, List<HostStacks> hosts, List<String> packages) {
    public static final Stacks NONE = new Stacks(new StackTable(null), List.of(), List.of());

    public boolean isEmpty() {
        return hosts.isEmpty();
    }

    public HostStacks of(int host) {
        return host < hosts.size() ? hosts.get(host) : HostStacks.NONE;
    }

    public Stacks withPackages(List<String> others) {
        return new Stacks(table, hosts, List.copyOf(others));
    }

    public boolean isApplication(CodeFrame frame) {
        return packages.isEmpty() ? !frame.library() : packages.stream().anyMatch(name -> isIn(frame.function(), name));
    }

    public boolean hasApplication() {
        return table.allFrames().stream().anyMatch(this::isApplication);
    }

    /** Whether a function is in a package or below it. {@code com.shop} does not hold {@code com.shopping}. */
    private static boolean isIn(String function, String name) {
        return function.startsWith(name)
                && (function.length() == name.length()
                        || !Character.isLetterOrDigit(function.charAt(name.length()))
                        || !Character.isLetterOrDigit(name.charAt(name.length() - 1)));
    }

    /** A stack's innermost frame of the application, or null if it has none. */
    public @Nullable CodeFrame applicationFrame(int stack) {
        for (int rest = stack; rest != StackTable.EMPTY; rest = table.caller(rest)) {
            if (isApplication(table.innermost(rest))) {
                return table.innermost(rest);
            }
        }
        return null;
    }

    /** The {@link CodeFrame#id} of that frame, or the empty string. */
    public String frameId(int stack) {
        CodeFrame frame = applicationFrame(stack);
        return frame == null ? "" : frame.id();
    }

    /** The {@link CodeFrame#label} of that frame, or the empty string. */
    public String frameLabel(int stack) {
        CodeFrame frame = applicationFrame(stack);
        return frame == null ? "" : frame.label();
    }

    /** Saves all but the packages, which are no part of the recording. */
    public void save(Row row) {
        table.save(row.nested("table"));
        row.putRows("host", hosts, HostStacks::save);
    }

    public static Stacks load(Row row) {
        return new Stacks(new StackTable(row.nested("table")), row.rows("host", HostStacks::load), List.of());
    }
}

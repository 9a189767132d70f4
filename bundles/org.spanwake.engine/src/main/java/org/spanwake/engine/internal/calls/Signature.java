package org.spanwake.engine.internal.calls;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.spanwake.engine.internal.kernel.CallEffect;

/** A system call's name and parameters, and which of those name its file. */
final class Signature {
    static final int ABSENT = -1;

    private static final Set<String> NEVER_RETURN = Set.of("exit", "exit_group", "rt_sigreturn", "sigreturn");
    private static final Set<String> FORK = Set.of("clone", "clone3", "fork", "vfork");

    final String name;
    final List<String> parameters;
    final Category category;
    final CallEffect effect;
    final boolean returns;

    /** Whether it also returns in a new thread, which never entered it. */
    final boolean forks;

    // Places among the parameters, or ABSENT.
    final int descriptor;
    final int folder;
    final int path;
    final int size;

    Signature(String name, List<String> parameters) {
        this.name = name;
        this.parameters = parameters;
        category = Category.of(name);
        effect = CallEffect.of(name);
        returns = !NEVER_RETURN.contains(name);
        forks = FORK.contains(name);
        // A call that copies between two descriptors is about the one that it writes.
        descriptor = effect == CallEffect.CLOSES_RANGE
                ? ABSENT
                : first("epfd", "fd", "oldfd", "fildes", "out_fd", "fd_out", "fdout", "ufd");
        folder = first("dfd", "olddfd");
        path = first("filename", "pathname", "path", "oldname");
        size = first("count", "size", "len");
    }

    private int first(String... names) {
        return Stream.of(names)
                .mapToInt(parameters::indexOf)
                .filter(place -> place >= 0)
                .findFirst()
                .orElse(ABSENT);
    }
}

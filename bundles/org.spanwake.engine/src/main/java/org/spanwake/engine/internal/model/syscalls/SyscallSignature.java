package org.spanwake.engine.internal.model.syscalls;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A system call's name and parameters, and which of those name its file. */
public final class SyscallSignature {
    public static final int ABSENT = -1;

    private static final Set<String> NEVER_RETURN = Set.of("exit", "exit_group", "rt_sigreturn", "sigreturn");
    private static final Set<String> FORK = Set.of("clone", "clone3", "fork", "vfork");

    public static final SyscallSignature NONE = new SyscallSignature("", List.of(), false);

    public final String name;
    public final List<String> parameters;

    public final SyscallEffect effect;
    public final boolean returns;

    /** Whether it also returns in a new thread, which never entered it. */
    public final boolean forks;

    /** Whether the tracer recorded only its number and registers, so that its name is from our own table. */
    public final boolean byNumber;

    // The indexes of the parameters with these roles, or ABSENT.
    public final int descriptor;
    public final int folder;
    public final int path;
    public final int size;

    /** Whether it names no path and changes no descriptor, as reads, writes and sleeps do. */
    public final boolean onlyUsesDescriptors;

    private @Nullable SyscallCategory category;

    public SyscallSignature(String name, List<String> parameters, boolean byNumber) {
        this.byNumber = byNumber;
        this.name = name;
        this.parameters = parameters;

        effect = SyscallEffect.of(name);
        returns = !NEVER_RETURN.contains(name);
        forks = FORK.contains(name);
        // A call that copies between two descriptors is about the one that it writes.
        descriptor = effect == SyscallEffect.CLOSES_RANGE
                ? ABSENT
                : indexOfFirst("epfd", "fd", "oldfd", "fildes", "out_fd", "fd_out", "fdout", "ufd");
        folder = indexOfFirst("dfd", "olddfd");
        path = indexOfFirst("filename", "pathname", "path", "oldname");
        size = indexOfFirst("count", "size", "len");
        onlyUsesDescriptors = path == ABSENT && !mapsMemory() && effect.changesNothing();
    }

    /** Found on first use, because paths do not need it and finding it slows every start. */
    public SyscallCategory category() {
        SyscallCategory known = category == null ? SyscallCategory.of(name) : category;
        category = known;
        return known;
    }

    /** Whether it is mmap, whose descriptor counts only with some flags. */
    public boolean mapsMemory() {
        return name.startsWith("mmap");
    }

    private int indexOfFirst(String... names) {
        for (String wanted : names) {
            if (parameters.contains(wanted)) {
                return parameters.indexOf(wanted);
            }
        }
        return ABSENT;
    }
}

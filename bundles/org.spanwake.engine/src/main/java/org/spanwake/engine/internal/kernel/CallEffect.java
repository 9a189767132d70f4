package org.spanwake.engine.internal.kernel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a system call does with descriptors, and the names under which tracers record calls. */
public enum CallEffect {
    NONE,
    FUTEX("futex futex_time64"),
    OPENS("open openat openat2 creat open_by_handle_at"),
    DUPLICATES("dup dup2 dup3"),
    /** May duplicate a descriptor, or set whether an exec closes it. */
    CONTROLS("fcntl fcntl64 ioctl"),
    MAKES_SOCKET("socket"),
    ACCEPTS("accept accept4"),
    CONNECTS("connect"),
    MAKES_PAIR("pipe pipe2 socketpair"),
    /** Returns a descriptor that is neither a file nor a socket. */
    MAKES_OTHER("eventfd eventfd2 epoll_create epoll_create1 timerfd_create signalfd signalfd4 inotify_init"
            + " inotify_init1 fanotify_init memfd_create memfd_secret userfaultfd perf_event_open pidfd_open"
            + " io_uring_setup mq_open"),
    CLOSES("close"),
    CLOSES_RANGE("close_range"),
    EXECUTES("execve execveat"),
    CHANGES_FOLDER("chdir fchdir"),
    RENAMES("rename renameat renameat2"),
    UNLINKS("unlink unlinkat"),
    READS("read readv recv recvfrom recvmsg"),
    /** Reads at an offset, which a socket does not have. */
    READS_AT("pread64 preadv preadv2"),
    WRITES("write writev pwrite64 pwritev pwritev2 send sendto sendmsg sendfile sendfile64 splice copy_file_range"),
    SYNCS("fsync fdatasync");

    private static final List<String> ENTRIES =
            List.of("syscall_entry_", "compat_syscall_entry_", "sys_", "compat_sys_");
    private static final List<String> EXITS = List.of("syscall_exit_", "compat_syscall_exit_", "exit_syscall");

    private final List<String> calls;

    CallEffect() {
        calls = List.of();
    }

    CallEffect(String names) {
        calls = List.of(names.split(" "));
    }

    public static CallEffect of(String call) {
        for (CallEffect effect : values()) {
            if (effect.calls.contains(call)) {
                return effect;
            }
        }
        return NONE;
    }

    /** The call that an event enters, or null. */
    public static @Nullable String entered(String event) {
        return withoutPrefix(event, ENTRIES);
    }

    /**
     * The call that an event leaves, or null. Before lttng-modules 2.6 all calls share one exit, whose name is empty.
     */
    public static @Nullable String left(String event) {
        return withoutPrefix(event, EXITS);
    }

    private static @Nullable String withoutPrefix(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return name.substring(prefix.length());
            }
        }
        return null;
    }

    /** Whether a result that is no error is a new descriptor. */
    public boolean returnsDescriptor() {
        return this == OPENS || this == DUPLICATES || this == MAKES_SOCKET || this == ACCEPTS || this == MAKES_OTHER;
    }
}

package org.spanwake.engine.internal.model.syscalls;

import java.util.List;

/** What a system call does with descriptors. */
public enum SyscallEffect {
    NONE(""),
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

    private final List<String> calls;

    SyscallEffect(String names) {
        calls = List.of(names.split(" "));
    }

    /** Whether such a call leaves its process's descriptors as they are. */
    boolean changesNothing() {
        return this == NONE || this == FUTEX || this == READS || this == READS_AT || this == WRITES || this == SYNCS;
    }

    public static SyscallEffect of(String call) {
        for (SyscallEffect effect : values()) {
            if (effect.calls.contains(call)) {
                return effect;
            }
        }
        return NONE;
    }
}

package org.spanwake.engine.internal.model.syscalls;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a system call is for. */
public enum SyscallCategory {
    READ("read readv pread64 preadv preadv2 readahead"),
    WRITE("write writev pwrite64 pwritev pwritev2 sendfile sendfile64 splice vmsplice tee copy_file_range"),
    SYNC("fsync fdatasync sync syncfs sync_file_range sync_file_range2 msync"),
    FILE("open.*|creat|close.*|dup[23]?|pipe2?|fcntl(64)?|ioctl|flock|(new)?[fl]?stat(at|fs|x)?(64)?|f?access(at2?)?"
            + "|(ll|l)seek|f?truncate(64)?|fallocate|fadvise64.*|getdents(64)?|getcwd|f?chdir|(mk|rm)dir(at)?"
            + "|(un|sym|read)?link(at)?|rename(at2?)?|mknod(at)?|[fl]?ch(mod|own)(at)?|f?utime.*|.*xattr|umask"
            + "|u?mount|.notify_.*|fanotify_.*|eventfd2?|memfd_create"),
    ASYNC_IO("io_.*"),
    NETWORK("socket(pair|call)?|bind|listen|accept4?|connect|shutdown|(send|recv)(to|from|m?msg)?|[gs]etsockopt"
            + "|get(sock|peer)name"),
    POLL("p?poll.*|p?select6?|epoll_.*"),
    LOCK("futex.*|sem(op|timedop)"),
    SLEEP("(clock_)?nanosleep.*|pause|restart_syscall|sched_yield"),
    MEMORY("brk|mmap2?|munmap|mremap|mprotect|madvise|mun?lock.*|mlock.*|mincore|mbind|membarrier|shm.*|.et_mempolicy"),
    PROCESS("clone3?|v?fork|execve(at)?|exit(_group)?|wait(4|id|pid)|[gs]et(p|pp|t|s|pg|e?u|e?g|res?[ug])id|getpgrp"
            + "|sched_.*|(arch_)?prctl|.*rlimit(64)?|getrusage|[gs]etpriority|set_tid_address|.et_robust_list|rseq"
            + "|ptrace|unshare|setns|pidfd_open"),
    SIGNAL("(rt_)?sig.*|t?g?kill|rt_tgsigqueueinfo|pidfd_send_signal"),
    TIME("clock_.*|time.*|[gs]ettimeofday|[gs]etitimer|alarm|adjtimex"),
    OTHER(".*");

    private final Pattern calls;

    /** {@code calls} is a pattern of names, where a space means "or". A call is in the first category that matches. */
    SyscallCategory(String calls) {
        this.calls = Pattern.compile(calls.replace(' ', '|'), Pattern.DOTALL);
    }

    static SyscallCategory of(String call) {
        return Stream.of(values())
                .filter(c -> c.calls.matcher(call).matches())
                .findFirst()
                .orElse(OTHER);
    }
}

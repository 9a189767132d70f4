package org.spanwake.engine.internal.source;

import java.util.function.Supplier;

/** Receives the system calls of one host in order of time, and the events that are needed to name their files. */
public interface SyscallSink {
    /** How much of the trace is wanted. */
    enum Scope {
        UNTIL_FIRST_STATE_DUMP_ENDS,
        CALLS,
        CALLS_AND_TRACEPOINTS
    }

    void entered(SyscallEvent event);

    void left(SyscallEvent event);

    /** The event's thread made a new process. */
    void forked(SyscallEvent origin, int parentPid, int childPid);

    void descriptorListed(ListedDescriptor descriptor);

    /** Reports a kernel event that is not a system call. Its fields are formatted only on request. */
    void tracepoint(SyscallEvent origin, long time, String name, Supplier<String> fields);
}

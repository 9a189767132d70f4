package org.spanwake.engine.internal.source;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;

/** The entry or the exit of a system call. A source reuses one object for all events, to avoid allocation. */
public final class SyscallEvent {
    public long time;
    public int cpu;

    /** The thread, if the event names it. Else the tid is 0, the pid is -1 and the name is empty. */
    public int tid;

    public int pid;
    public String threadName = "";

    /** Which call this is. An exit's signature has no parameters, and no name if the tracer does not name exits. */
    public SyscallSignature signature = SyscallSignature.NONE;

    /** The arguments of an entry, in the order of its parameters. The text is null for a number. */
    public long[] numbers = {};

    public @Nullable String[] texts = {};
    public long result;

    /** The address that {@code connect} was given or that {@code accept} returned, or the empty string. */
    public String peer = "";

    /** The address family of the peer that {@code accept} returned. */
    public long family;

    /** The descriptors that {@code pipe} or {@code socketpair} made, or -1. */
    public final int[] pair = new int[2];

    /** The argument at an index, or 0 if the call has no such argument. */
    public long number(int index) {
        return index < signature.parameters.size() ? numbers[index] : 0;
    }
}

package org.spanwake.engine.internal.model.syscalls;

/** Marks a way in which the recording of a system call is incomplete. */
public enum SyscallFlag {
    NO_START("began before the recording or in a gap; they have no arguments, and their start is the earliest known"),
    NO_END("were still under way when the recording ended or a gap began; they have no result"),
    LOST_EVENTS("span lost events, so that their entry and exit may be of two calls"),
    UNRESOLVED("use a descriptor or path that the recording does not name"),
    FILE_UNCERTAIN("use a descriptor that may have been closed and reused unseen, so that their file may be wrong");

    private final String description;

    SyscallFlag(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}

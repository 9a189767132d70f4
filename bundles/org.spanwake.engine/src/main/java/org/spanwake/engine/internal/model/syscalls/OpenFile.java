package org.spanwake.engine.internal.model.syscalls;

import java.util.regex.Pattern;

/** A file, socket or other object that descriptors refer to. Those made by dup and fork share one, as in the kernel. */
public final class OpenFile {
    public enum Kind {
        FILE,
        SOCKET,
        PIPE,
        OTHER
    }

    private static final Pattern NO_STORAGE =
            Pattern.compile("/(dev/(null|u?random|zero|console|tty|pts|shm/|mqueue/)|proc/|sys/|memfd:)");

    public final Kind kind;
    public String name;

    /** Whether each write is also a sync. */
    public boolean synchronous;

    /** Whether its process had the same file open already. */
    public boolean reopened;

    /** The path as the program wrote it. Critical paths show the file by this name. */
    public String openedAs;

    /**
     * Whether it is a file on storage: not in /proc, /sys or shared memory, and no device such as /dev/null or a
     * terminal.
     */
    public final boolean onStorage;

    public OpenFile(Kind kind, String name) {
        openedAs = name;
        this.kind = kind;
        this.name = name;
        onStorage = kind == Kind.FILE && !NO_STORAGE.matcher(name).lookingAt();
    }

    /** Makes a file of the state dump, from a name as in /proc/PID/fd. */
    public static OpenFile dumped(String name) {
        Kind kind = name.startsWith("/")
                ? Kind.FILE
                : name.startsWith("socket:") ? Kind.SOCKET : name.startsWith("pipe:") ? Kind.PIPE : Kind.OTHER;
        return new OpenFile(kind, name);
    }

    /** Its name without the client's port, so that all connections accepted from one address have one name. */
    public String nameWithoutPort() {
        return kind == Kind.SOCKET && name.startsWith("tcp from ") ? name.substring(0, name.lastIndexOf(':')) : name;
    }
}

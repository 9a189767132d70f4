package org.spanwake.engine.internal.model.syscalls;

import java.util.regex.Pattern;

/** What descriptors refer to. Those made by dup and fork share one, as in the kernel. */
public final class OpenFile {
    /** The sort of object. */
    public enum Kind {
        FILE,
        SOCKET,
        PIPE,
        OTHER
    }

    private static final Pattern NO_STORAGE = Pattern.compile("/(dev/(null|u?random|zero|console|tty|pts)|proc/|sys/)");

    public final Kind kind;
    public String name;

    /** Whether each write is also a sync. */
    public boolean synchronous;

    /** Whether its process had the same file open already. */
    public boolean reopened;

    /** The path as the program wrote it, which is how paths show the file. */
    public String openedAs;

    /** Whether it is a file outside /dev, /proc and /sys. */
    public final boolean onStorage;

    public OpenFile(Kind kind, String name) {
        openedAs = name;
        this.kind = kind;
        this.name = name;
        onStorage = kind == Kind.FILE && !NO_STORAGE.matcher(name).lookingAt();
    }

    /** From a name as in /proc/PID/fd. */
    public static OpenFile dumped(String name) {
        Kind kind = name.startsWith("/")
                ? Kind.FILE
                : name.startsWith("socket:") ? Kind.SOCKET : name.startsWith("pipe:") ? Kind.PIPE : Kind.OTHER;
        return new OpenFile(kind, name);
    }

    /** One name for all connections that were accepted from one address. */
    public String nameWithoutPort() {
        return kind == Kind.SOCKET && name.startsWith("tcp from ") ? name.substring(0, name.lastIndexOf(':')) : name;
    }
}

package org.spanwake.engine.internal.calls;

import java.util.regex.Pattern;

/** What descriptors refer to. Those made by dup and fork share one, as in the kernel. */
final class OpenFile {
    /** The sort of object. */
    enum Kind {
        FILE,
        SOCKET,
        PIPE,
        OTHER
    }

    private static final Pattern NO_STORAGE = Pattern.compile("/(dev/(null|u?random|zero|console|tty|pts)|proc/|sys/)");

    final Kind kind;
    String name;

    /** Whether each write is also a sync. */
    boolean synchronous;

    /** Whether its process had the same file open already. */
    boolean reopened;

    private final boolean onStorage;

    OpenFile(Kind kind, String name) {
        this.kind = kind;
        this.name = name;
        onStorage = kind == Kind.FILE && !NO_STORAGE.matcher(name).lookingAt();
    }

    /** From a name as in /proc/PID/fd. */
    static OpenFile dumped(String name) {
        Kind kind = name.startsWith("/")
                ? Kind.FILE
                : name.startsWith("socket:") ? Kind.SOCKET : name.startsWith("pipe:") ? Kind.PIPE : Kind.OTHER;
        return new OpenFile(kind, name);
    }

    boolean isOnStorage() {
        return onStorage;
    }

    /** One name for all connections that were accepted from one address. */
    String nameWithoutPort() {
        return kind == Kind.SOCKET && name.startsWith("tcp from ") ? name.substring(0, name.lastIndexOf(':')) : name;
    }
}

package org.spanwake.engine.internal.track.syscalls;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.syscalls.ArgumentText;
import org.spanwake.engine.internal.model.syscalls.Errno;
import org.spanwake.engine.internal.model.syscalls.OpenFile;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallEffect;
import org.spanwake.engine.internal.model.syscalls.SyscallFlag;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;
import org.spanwake.engine.internal.source.SyscallEvent;

/** Names the file of each system call, and applies the call to its process's descriptor table. */
public final class DescriptorTracker {
    // The values of these constants are those of x86 and Arm.
    private static final int O_CLOEXEC = 02000000;
    private static final int O_DSYNC = 010000;
    private static final int O_TMPFILE = 020000000;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int CLOSE_RANGE_CLOEXEC = 4;
    private static final int F_DUPFD = 0;
    private static final int F_SETFD = 2;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int FIONCLEX = 0x5450;
    private static final int FIOCLEX = 0x5451;
    private static final int AF_UNIX = 1;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int SOCK_STREAM = 1;
    private static final int SOCK_DGRAM = 2;
    private static final Pattern REDUNDANT_PATH_PARTS = Pattern.compile("(?<=^|/)\\./+|(?<=/)/+|/\\.$");

    /** Tells whether a descriptor may have been closed and reused, unrecorded, since the time when it was seen. */
    @FunctionalInterface
    public interface Staleness {
        boolean test(Syscall call, long seen);
    }

    private final Staleness staleness;

    /** The table of the call that is being applied. */
    private DescriptorTable table = new DescriptorTable();

    public DescriptorTracker(Staleness staleness) {
        this.staleness = staleness;
    }

    static DescriptorTable.Slot slot(@Nullable OpenFile file, long flags, long time) {
        if (file != null && file.kind == OpenFile.Kind.FILE) {
            file.synchronous |= (flags & O_DSYNC) != 0;
        }
        return new DescriptorTable.Slot(file, (flags & O_CLOEXEC) != 0, time);
    }

    /** What a descriptor refers to, for a call that {@link SyscallSignature#onlyUsesDescriptors}; null if unknown. */
    public static @Nullable OpenFile peek(DescriptorTable processTable, int descriptor) {
        return descriptor < 0 ? null : processTable.get(descriptor).file();
    }

    /** Gives a call that has just begun its file, from its process's table. */
    public void entered(Syscall call, DescriptorTable processTable) {
        table = processTable;
        SyscallSignature signature = call.signature;
        if (signature.path != SyscallSignature.ABSENT) {
            String path = call.text(signature.path);
            int folder = (int) call.number(signature.folder, ArgumentText.AT_FDCWD);
            if (path != null && path.isEmpty() && folder >= 0) {
                useDescriptor(call, folder);
            } else {
                call.file = path == null ? Syscall.UNRESOLVED : resolvePath(call, folder, path);
            }
        } else if (signature.descriptor != SyscallSignature.ABSENT && !isAnonymousMapping(call)) {
            useDescriptor(call, (int) call.number(signature.descriptor, -1));
        }
        // The number is free as soon as the call begins: another thread may be given it before this one returns.
        if (signature.effect == SyscallEffect.CLOSES && call.descriptor >= 0) {
            table.close(call.descriptor);
        }
    }

    private static boolean isAnonymousMapping(Syscall call) {
        return call.signature.mapsMemory() && (call.number("flags", 0) & MAP_ANONYMOUS) != 0;
    }

    private void useDescriptor(Syscall call, int descriptor) {
        if (descriptor >= 0) {
            call.descriptor = descriptor;
            call.open = fileOf(call, descriptor);
            call.file = nameOf(call.open);
        }
    }

    private static String nameOf(@Nullable OpenFile file) {
        return file == null ? Syscall.UNRESOLVED : file.name;
    }

    private @Nullable OpenFile fileOf(Syscall call, int descriptor) {
        DescriptorTable.Slot slot = table.get(descriptor);
        if (slot.file() != null && staleness.test(call, slot.seen())) {
            call.flags.add(SyscallFlag.FILE_UNCERTAIN);
        }
        return slot.file();
    }

    /**
     * Joins a path to the folder that it is relative to. It stays relative if the working folder is not known. A {@code
     * ..} is kept, because the part before it may be a link.
     */
    private String resolvePath(Syscall call, int folder, String path) {
        String base = null;
        if (!path.startsWith("/") && !path.isEmpty()) {
            base = folder == ArgumentText.AT_FDCWD ? table.folder : nameOf(fileOf(call, folder));
        }
        String joined = base == null ? path : base + "/" + path;
        return joined.contains("./") || joined.contains("//") || joined.endsWith("/.") ? normalize(joined) : joined;
    }

    private static String normalize(String path) {
        String normalized = REDUNDANT_PATH_PARTS.matcher(path).replaceAll("");
        return normalized.isEmpty() ? path : normalized;
    }

    /** Applies a call that has returned to its process's table. */
    public void left(Syscall call, SyscallEvent exit, DescriptorTable processTable) {
        table = processTable;
        if (call.signature.effect == SyscallEffect.CONNECTS) {
            connected(call);
        } else if (!call.failed()) {
            apply(call, exit);
        }
        if (call.descriptor >= 0 && call.open == null && Errno.of(call.result) == Errno.EBADF) {
            call.file = Syscall.NOT_OPEN;
        }
    }

    private void apply(Syscall call, SyscallEvent exit) {
        switch (call.signature.effect) {
            case OPENS -> opened(call);
            case DUPLICATES -> duplicate(call, call.number("flags", 0));
            case CONTROLS -> control(call);
            case MAKES_SOCKET -> addDescriptor(call, socket(call), call.number("type", 0), (int) call.result);
            case ACCEPTS ->
                addDescriptor(call, accepted(call, exit.family), call.number("flags", 0), (int) call.result);
            case MAKES_OTHER ->
                addDescriptor(call, anonymousInode(call.name()), call.number("flags", 0), (int) call.result);
            case MAKES_PAIR -> {
                for (int end : exit.pair) {
                    boolean pipe = call.name().startsWith("pipe");
                    OpenFile file = pipe ? new OpenFile(OpenFile.Kind.PIPE, "pipe") : socket(call);
                    addDescriptor(call, file, call.number(pipe ? "flags" : "type", 0), end);
                }
            }
            case CLOSES_RANGE -> closeRange(call);
            case EXECUTES ->
                table.descriptors().filter(fd -> table.get(fd).closesOnExec()).forEach(table::close);
            case CHANGES_FOLDER -> table.folder = call.file.startsWith("/") ? call.file : null;
            case RENAMES -> {
                String to = call.text(call.signature.parameters.indexOf("newname"));
                if (to != null) {
                    table.rename(call.file, resolvePath(call, (int) call.number("newdfd", ArgumentText.AT_FDCWD), to));
                }
            }
            case UNLINKS -> table.unlink(call.file);
            default -> {}
        }
    }

    private void addDescriptor(Syscall call, @Nullable OpenFile file, long flags, int descriptor) {
        if (descriptor >= 0) {
            table.put(descriptor, slot(file, flags, call.end));
            call.open = file;
            call.file = nameOf(file);
        }
    }

    private void opened(Syscall call) {
        long flags = call.number("flags", 0);
        OpenFile file = null;
        if (!call.file.isEmpty() && !call.file.equals(Syscall.UNRESOLVED)) {
            boolean temporary = (flags & O_TMPFILE) != 0;
            file = new OpenFile(OpenFile.Kind.FILE, temporary ? call.file + "/(temporary)" : call.file);
            file.openedAs = requireNonNullElse(call.text(call.signature.path), "");
            file.reopened = !temporary && table.isOpen(call.file);
        }
        addDescriptor(call, file, flags, (int) call.result);
    }

    private void duplicate(Syscall call, long flags) {
        if (call.result != call.descriptor) {
            // The copy is no more certain than the original.
            long seen = table.get(call.descriptor).seen();
            table.put((int) call.result, slot(call.open, flags, seen));
        }
    }

    private void control(Syscall call) {
        long command = call.number("cmd", -1);
        if (call.name().equals("ioctl")) {
            if (command == FIOCLEX || command == FIONCLEX) {
                table.setClosesOnExec(call.descriptor, command == FIOCLEX);
            }
        } else if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
            duplicate(call, command == F_DUPFD ? 0 : O_CLOEXEC);
        } else if (command == F_SETFD) {
            table.setClosesOnExec(call.descriptor, (call.number("arg", 0) & 1) != 0);
        }
    }

    private void closeRange(Syscall call) {
        long low = Integer.toUnsignedLong((int) call.number("fd", -1));
        long high = Integer.toUnsignedLong((int) call.number("max_fd", 0));
        boolean onExec = (call.number("flags", 0) & CLOSE_RANGE_CLOEXEC) != 0;
        table.descriptors()
                .filter(fd -> fd >= low && fd <= high)
                .forEach(onExec ? fd -> table.setClosesOnExec(fd, true) : table::close);
    }

    private static OpenFile socket(Syscall call) {
        long family = call.number("family", 0);
        long type = call.number("type", 0) & 0xF;
        String protocol = family == AF_UNIX ? "unix " : "";
        if (family == AF_INET || family == AF_INET6) {
            protocol = type == SOCK_STREAM ? "tcp " : type == SOCK_DGRAM ? "udp " : "";
        }
        return new OpenFile(OpenFile.Kind.SOCKET, protocol + "socket");
    }

    private static OpenFile accepted(Syscall call, long family) {
        String name = family == AF_UNIX ? "unix socket" : "accepted socket";
        return new OpenFile(OpenFile.Kind.SOCKET, call.peer.isEmpty() ? name : "tcp from " + call.peer);
    }

    private static OpenFile anonymousInode(String call) {
        String object = call.replaceFirst("(_create|_init|_open|_setup)?\\d?$", "");
        return new OpenFile(
                OpenFile.Kind.OTHER, "anon_inode:[" + (object.equals("epoll") ? "eventpoll" : object) + "]");
    }

    /** Names a {@code connect} after its peer, even if it failed. The socket is renamed only if it did not fail. */
    private void connected(Syscall call) {
        if (call.peer.isEmpty()) {
            return;
        }
        OpenFile socket = call.open;
        call.file = (socket == null ? "socket" : socket.name.split("[ :]", 2)[0]) + " to " + call.peer;
        if (call.failed() && Errno.of(call.result) != Errno.EINPROGRESS) {
            return;
        } else if (socket != null && socket.kind == OpenFile.Kind.SOCKET) {
            socket.name = call.file;
        } else {
            addDescriptor(call, new OpenFile(OpenFile.Kind.SOCKET, call.file), 0, call.descriptor);
        }
    }
}

package org.spanwake.engine.internal.calls;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.kernel.CallEffect;
import org.spanwake.engine.internal.kernel.KernelHistory;

/** Gives each call its file, and applies to its process's table what it did. Constants are those of x86 and Arm. */
final class Descriptors {
    static final int AT_FDCWD = -100;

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
    private static final Pattern NEEDLESS = Pattern.compile("(?<=^|/)\\./+|(?<=/)/+|/\\.$");

    private final KernelHistory kernel;
    private final boolean closesRecorded;

    Descriptors(KernelHistory kernel, boolean closesRecorded) {
        this.kernel = kernel;
        this.closesRecorded = closesRecorded;
    }

    static DescriptorTable.Slot slot(@Nullable OpenFile file, long flags, long time) {
        if (file != null && file.kind == OpenFile.Kind.FILE) {
            file.synchronous |= (flags & O_DSYNC) != 0;
        }
        return new DescriptorTable.Slot(file, (flags & O_CLOEXEC) != 0, time);
    }

    void entered(Call call) {
        Signature signature = call.signature;
        if (signature.path != Signature.ABSENT) {
            String path = call.text(signature.path);
            int folder = (int) call.number(signature.folder, AT_FDCWD);
            if (path != null && path.isEmpty() && folder >= 0) {
                use(call, folder);
            } else {
                call.file = path == null ? Call.UNRESOLVED : locate(call, folder, path);
            }
        } else if (signature.descriptor != Signature.ABSENT && !isAnonymousMapping(call)) {
            use(call, (int) call.number(signature.descriptor, -1));
        }
        // The number is free as soon as the call begins: another thread may be given it before this one returns.
        if (signature.effect == CallEffect.CLOSES && call.descriptor >= 0) {
            call.caller().table.close(call.descriptor);
        }
    }

    private static boolean isAnonymousMapping(Call call) {
        return call.category() == Category.MEMORY && (call.number("flags", 0) & MAP_ANONYMOUS) != 0;
    }

    private void use(Call call, int descriptor) {
        if (descriptor >= 0) {
            OpenFile file = fileOf(call, descriptor);
            call.descriptor = descriptor;
            call.open = file;
            call.file = file == null ? Call.UNRESOLVED : file.name;
        }
    }

    private @Nullable OpenFile fileOf(Call call, int descriptor) {
        DescriptorTable.Slot slot = call.caller().table.get(descriptor);
        long from = Math.min(slot.seen(), call.start);
        if (slot.file() != null
                && (!closesRecorded
                        || call.caller().pid() < 0
                        || from < kernel.start()
                        || kernel.losses().overlaps(from, Math.max(slot.seen(), call.start)))) {
            call.flag(Flaw.FILE_UNCERTAIN);
        }
        return slot.file();
    }

    /** A relative path stays so where its folder is not known. A {@code ..} stays, since links may lie before it. */
    private String locate(Call call, int folder, String path) {
        String base = null;
        if (!path.startsWith("/") && !path.isEmpty()) {
            OpenFile opened = folder == AT_FDCWD ? null : fileOf(call, folder);
            base = folder == AT_FDCWD ? call.caller().table.folder : opened == null ? Call.UNRESOLVED : opened.name;
        }
        String joined = base == null ? path : base + "/" + path;
        return joined.contains("./") || joined.contains("//") || joined.endsWith("/.") ? tidy(joined) : joined;
    }

    private static String tidy(String path) {
        String tidy = NEEDLESS.matcher(path).replaceAll("");
        return tidy.isEmpty() ? path : tidy;
    }

    /** {@code first} and {@code second} are the descriptors of a pair that the call made, or -1. */
    void left(Call call, int first, int second) {
        if (call.signature.effect == CallEffect.CONNECTS) {
            connected(call);
        } else if (!call.failed()) {
            apply(call, first, second);
        }
        if (call.descriptor >= 0 && call.open == null && Errno.of(call.result) == Errno.EBADF) {
            call.file = Call.NOT_OPEN;
        }
    }

    private void apply(Call call, int first, int second) {
        DescriptorTable table = call.caller().table;
        switch (call.signature.effect) {
            case OPENS -> opened(call);
            case DUPLICATES -> duplicate(call, call.number("flags", 0));
            case CONTROLS -> control(call);
            case MAKES_SOCKET -> make(call, socket(call), call.number("type", 0), (int) call.result);
            case ACCEPTS -> make(call, accepted(call), call.number("flags", 0), (int) call.result);
            case MAKES_OTHER -> make(call, other(call.name()), call.number("flags", 0), (int) call.result);
            case MAKES_PAIR -> {
                for (int end : new int[] {first, second}) {
                    boolean pipe = call.name().startsWith("pipe");
                    OpenFile file = pipe ? new OpenFile(OpenFile.Kind.PIPE, "pipe") : socket(call);
                    make(call, file, call.number(pipe ? "flags" : "type", 0), end);
                }
            }
            case CLOSES_RANGE -> closeRange(call);
            case EXECUTES ->
                table.descriptors().filter(fd -> table.get(fd).closesOnExec()).forEach(table::close);
            case CHANGES_FOLDER -> table.folder = call.file.startsWith("/") ? call.file : null;
            case RENAMES -> {
                String to = call.text(call.signature.parameters.indexOf("newname"));
                if (to != null) {
                    table.rename(call.file, locate(call, (int) call.number("newdfd", AT_FDCWD), to));
                }
            }
            case UNLINKS -> table.unlink(call.file);
            default -> {}
        }
    }

    private static void make(Call call, @Nullable OpenFile file, long flags, int descriptor) {
        if (descriptor >= 0) {
            call.caller().table.put(descriptor, slot(file, flags, call.end));
            call.open = file;
            call.file = file == null ? Call.UNRESOLVED : file.name;
        }
    }

    private static void opened(Call call) {
        long flags = call.number("flags", 0);
        OpenFile file = null;
        if (!call.file.isEmpty() && !call.file.equals(Call.UNRESOLVED)) {
            boolean temporary = (flags & O_TMPFILE) != 0;
            file = new OpenFile(OpenFile.Kind.FILE, temporary ? call.file + "/(temporary)" : call.file);
            file.reopened = !temporary && call.caller().table.isOpen(call.file);
        }
        make(call, file, flags, (int) call.result);
    }

    private static void duplicate(Call call, long flags) {
        DescriptorTable table = call.caller().table;
        if (call.result != call.descriptor) {
            // The copy is no more certain than the original.
            table.put(
                    (int) call.result,
                    slot(call.open, flags, table.get(call.descriptor).seen()));
        }
    }

    private static void control(Call call) {
        long command = call.number("cmd", -1);
        DescriptorTable table = call.caller().table;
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

    private static void closeRange(Call call) {
        DescriptorTable table = call.caller().table;
        long low = Integer.toUnsignedLong((int) call.number("fd", -1));
        long high = Integer.toUnsignedLong((int) call.number("max_fd", 0));
        boolean later = (call.number("flags", 0) & CLOSE_RANGE_CLOEXEC) != 0;
        table.descriptors()
                .filter(fd -> fd >= low && fd <= high)
                .forEach(later ? fd -> table.setClosesOnExec(fd, true) : table::close);
    }

    private static OpenFile socket(Call call) {
        long family = call.number("family", 0);
        long type = call.number("type", 0) & 0xF;
        String protocol = family == AF_UNIX ? "unix " : "";
        if (family == AF_INET || family == AF_INET6) {
            protocol = type == SOCK_STREAM ? "tcp " : type == SOCK_DGRAM ? "udp " : "";
        }
        return new OpenFile(OpenFile.Kind.SOCKET, protocol + "socket");
    }

    private static OpenFile accepted(Call call) {
        String name = call.family == AF_UNIX ? "unix socket" : "accepted socket";
        return new OpenFile(OpenFile.Kind.SOCKET, call.peer.isEmpty() ? name : "tcp from " + call.peer);
    }

    private static OpenFile other(String call) {
        String object = call.replaceFirst("(_create|_init|_open|_setup)?\\d?$", "");
        return new OpenFile(
                OpenFile.Kind.OTHER, "anon_inode:[" + (object.equals("epoll") ? "eventpoll" : object) + "]");
    }

    /** The attempt is about its peer even if it fails. */
    private static void connected(Call call) {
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
            make(call, new OpenFile(OpenFile.Kind.SOCKET, call.file), 0, call.descriptor);
        }
    }
}

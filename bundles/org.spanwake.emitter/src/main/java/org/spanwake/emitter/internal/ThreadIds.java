package org.spanwake.emitter.internal;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** Tells which of the kernel's threads is calling. Java has no {@code gettid}, so each thread asks procfs once. */
final class ThreadIds {
    private static final String SELF = "/proc/thread-self";
    private static final @Nullable MethodHandle IS_VIRTUAL = findIsVirtual();
    private static final @Nullable ThreadLocal<Integer> CARRIER_IDS = VirtualThreadHooks.carrierIds();
    private static final ThreadLocal<Integer> IDS = CARRIER_IDS != null ? CARRIER_IDS : new ThreadLocal<>();

    /** Whether procfs is known to belong to our own pid namespace. Then its link has the id, and is quicker to read. */
    private static volatile boolean ownProcfs;

    private ThreadIds() {}

    /** The thread's id in its own pid namespace. A virtual thread has its carrier's if it is followed, and else 0. */
    static int current() {
        Integer id = IDS.get();
        if (id == null) {
            id = isUnfollowed() ? 0 : read();
            IDS.set(id);
        }
        return id;
    }

    private static int read() {
        try {
            return Integer.parseInt(
                    ownProcfs
                            ? Files.readSymbolicLink(Paths.get(SELF))
                                    .getFileName()
                                    .toString()
                            : innermostId());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String innermostId() throws IOException {
        try (BufferedReader status = new BufferedReader(new FileReader(SELF + "/status"))) {
            for (String line = status.readLine(); line != null; line = status.readLine()) {
                if (line.startsWith("NSpid:")) {
                    String[] words = line.split("\t");
                    ownProcfs = words.length == 2;
                    return words[words.length - 1];
                }
            }
        }
        throw new IOException(SELF + "/status has no NSpid");
    }

    static boolean followsVirtualThreads() {
        return CARRIER_IDS != null;
    }

    /** Whether this is a virtual thread whose changes of carrier are not emitted. */
    static boolean isUnfollowed() {
        try {
            return CARRIER_IDS == null
                    && IS_VIRTUAL != null
                    && (boolean) IS_VIRTUAL.invokeExact(Thread.currentThread());
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static @Nullable MethodHandle findIsVirtual() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeJava19) {
            return null;
        }
    }
}

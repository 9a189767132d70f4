package org.spanwake.cli.rings;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Holds on to a file without opening it, by {@code O_PATH}. Another process can swap what a name stands for between a
 * check and an open, but not what this holds. Java has no public way to pass that flag, so this calls the JDK's own
 * wrapper of open(2).
 */
final class PinnedFile implements Closeable {
    private static final int O_RDWR = 2;
    private static final int O_NONBLOCK = 0x800;
    private static final int O_CLOEXEC = 0x80000;
    private static final int O_PATH = 0x200000;

    private final int descriptor;

    PinnedFile(Path path) throws IOException {
        descriptor = open(path, O_PATH);
    }

    /** Fails if this JVM does not let us pin files. */
    static void requireSupport() throws IOException {
        new PinnedFile(Path.of("/")).close();
    }

    Path path() {
        return Path.of("/proc/self/fd", Integer.toString(descriptor));
    }

    FileChannel openToReadAndWrite() throws IOException {
        // A plain open would wait for the owner to give up a lease. This one fails, and bars new leases while it lasts.
        int guard = open(path(), O_RDWR | O_NONBLOCK);
        try {
            return FileChannel.open(path(), StandardOpenOption.READ, StandardOpenOption.WRITE);
        } finally {
            close(guard);
        }
    }

    @Override
    public void close() throws IOException {
        close(descriptor);
    }

    private static void close(int descriptor) throws IOException {
        call("close", new Class<?>[] {int.class}, descriptor);
    }

    private static int open(Path path, int flags) throws IOException {
        Class<?>[] types = {path.getClass(), int.class, int.class};
        return call("open", types, path, flags | O_CLOEXEC, 0);
    }

    private static int call(String name, Class<?>[] types, Object... arguments) throws IOException {
        try {
            Method method = Class.forName("sun.nio.fs.UnixNativeDispatcher").getDeclaredMethod(name, types);
            method.setAccessible(true);
            return method.invoke(null, arguments) instanceof Integer result ? result : 0;
        } catch (InvocationTargetException e) {
            throw new IOException(String.valueOf(e.getCause()).replaceFirst("^sun\\S* ", ""), e);
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new IOException(
                    "this Java cannot open rings safely. Use an OpenJDK from 17 to 25, started with --add-opens"
                            + " java.base/sun.nio.fs=ALL-UNNAMED, as bin/spanwake does.",
                    e);
        }
    }
}

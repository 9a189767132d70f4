package org.spanwake.engine.internal.source.jfr;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.stacks.StackTable;

/** Reads a recording's JFR files on a thread of its own, while the kernel trace is being read. */
public final class JfrFiles implements AutoCloseable {
    /** The recorder names a file after the pid that the JVM has on the host. */
    private static final Pattern RECORDERS_NAME = Pattern.compile("(\\d{1,9})-\\d+\\.jfr");

    private final StackTable table;
    private final Counters counters = new Counters();
    private final FutureTask<List<Jvm>> reading;

    JfrFiles(List<Path> files, StackTable table) {
        this.table = table;
        reading = new FutureTask<>(() -> readAll(files));
        Thread thread = new Thread(reading, "spanwake-jfr");
        thread.setDaemon(true);
        thread.start();
    }

    public static boolean startsWithMagic(byte[] head) {
        return head.length >= JfrChunks.MAGIC.length
                && Arrays.equals(head, 0, JfrChunks.MAGIC.length, JfrChunks.MAGIC, 0, JfrChunks.MAGIC.length);
    }

    /**
     * Waits for the files that can be read.
     *
     * @param waiting is run now and then, and may end the wait by throwing
     */
    List<Jvm> jvms(Runnable waiting) {
        while (true) {
            try {
                return reading.get(100, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                waiting.run();
            } catch (ExecutionException e) {
                throw ExceptionUtils.<RuntimeException>asRuntimeException(requireNonNull(e.getCause()));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException();
            }
        }
    }

    /** What could not be read. It is complete once {@link #jvms} has returned. */
    Counters counters() {
        return counters;
    }

    private List<Jvm> readAll(List<Path> files) {
        Map<Path, List<Path>> byJvm = new LinkedHashMap<>();
        for (Path file : files) {
            Path key = pid(file) == KernelProcess.UNKNOWN_PID ? file : file.resolveSibling(pid(file) + "-");
            byJvm.computeIfAbsent(key, unused -> new ArrayList<>()).add(file);
        }
        List<Jvm> jvms = new ArrayList<>();
        for (List<Path> ofJvm : byJvm.values()) {
            Map<Path, JfrEvents> read = new LinkedHashMap<>();
            for (Path file : ofJvm) {
                try {
                    read.put(file, read(file));
                } catch (IOException e) {
                    counters.raise(Counter.UNUSED_STACK_FILES, file + ": " + e.getMessage());
                }
            }
            if (!read.isEmpty()) {
                Path first = read.keySet().iterator().next();
                jvms.add(Jvm.of(first, pid(first), List.copyOf(read.values())));
            }
        }
        return jvms;
    }

    private static int pid(Path file) {
        Matcher name = RECORDERS_NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() && file.toAbsolutePath().resolveSibling("").endsWith("jfr")
                ? Integer.parseInt(name.group(1))
                : KernelProcess.UNKNOWN_PID;
    }

    private JfrEvents read(Path file) throws IOException {
        JfrEvents events = new JfrEvents(JfrChunks.check(file));
        try {
            JfrReader.read(file, events, table);
        } catch (NoClassDefFoundError e) {
            throw new IOException("this Java lacks the module jdk.jfr. Run Spanwake on a full JRE or JDK", e);
        } catch (UncheckedIOException e) {
            // The disk that columns spill to is full, which is no fault of the file.
            throw e;
        } catch (IOException | RuntimeException | InternalError | StackOverflowError e) {
            // JFR has no checksums, and its parser fails in any way on nonsense.
            throw JfrChunks.damaged();
        } catch (OutOfMemoryError e) {
            throw new IOException("it is damaged, or one of its chunks does not fit in memory", e);
        }
        counters.raise(Counter.LOST_STACKS, events.losses);
        return events;
    }

    @Override
    public void close() {
        reading.cancel(true);
    }
}

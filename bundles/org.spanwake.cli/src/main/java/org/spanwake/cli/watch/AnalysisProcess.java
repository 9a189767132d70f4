package org.spanwake.cli.watch;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.FileUtils;
import org.spanwake.cli.record.Rotation;

/**
 * The process that analyses the recorder's chunks. It is a JVM of its own, so that it can have a low priority, and
 * neither its work nor its garbage collections keep the recorder from emptying the buffers. It has the recorder's
 * standard output, and {@link RecorderFeed} reads its input.
 */
public final class AnalysisProcess implements Rotation.Reader, Closeable {
    private static final int MOST_UNSENT_LINES = 1000;
    private static final long POLL_NANOS = 20_000_000;

    private final Path chunks;
    private final Process process;
    private final PrintWriter input;

    /** The process may be stopped, or blocked on its output. The recorder must not wait for it. */
    private final ExecutorService sender = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MOST_UNSENT_LINES),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Runs a main class with this JVM's own options. It must create the folder {@code chunks} once it is ready. */
    public AnalysisProcess(Class<?> main, List<String> arguments, Path chunks) throws IOException {
        this.chunks = chunks;
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE);
        // Their options are among this JVM's already.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        process = builder.start();
        input = new PrintWriter(process.getOutputStream(), true, StandardCharsets.UTF_8);
    }

    /** Returns false if the process ended first. It has then said why. */
    public boolean awaitReady() {
        while (process.isAlive() && !Files.exists(chunks)) {
            LockSupport.parkNanos(POLL_NANOS);
        }
        return process.isAlive();
    }

    public void say(String message) {
        message.lines().forEach(line -> send(RecorderFeed.MESSAGE, line));
    }

    @Override
    public void accept(Path chunk, boolean isLast) {
        send(isLast ? RecorderFeed.LAST_CHUNK : RecorderFeed.CHUNK, String.valueOf(chunk.getFileName()));
    }

    private void send(String kind, String rest) {
        sender.execute(() -> input.println(kind + " " + rest));
    }

    @Override
    public boolean isOpen() {
        return process.isAlive();
    }

    /** Lets the process finish, and returns its exit status. */
    public int finish() {
        sender.execute(input::close);
        sender.shutdown();
        return process.onExit().join().exitValue();
    }

    /** Deletes the chunks that the process has left. */
    @Override
    public void close() throws IOException {
        finish();
        FileUtils.deleteDirectory(chunks.toFile());
    }
}

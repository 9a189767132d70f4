package org.spanwake.cli.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Pause;
import org.spanwake.engine.internal.text.Words;

/**
 * Records with the kernel's own tracer, in an instance of tracefs. A thread converts the buffers as they fill. For the
 * flight recorder they are left to be overwritten, and each snapshot empties them into a folder of its own.
 */
final class TracefsTracer implements Tracer {
    private static final long POLL_MILLIS = 50;
    private static final long LEAST_BUFFER = 16 << 10;

    private final Options options;
    private final Machine machine;
    private final KernelFiles kernel;
    private final Consumer<String> say;
    private final TracefsInstance instance;
    private final long bufferBytes;
    private @Nullable TracefsReader reader;

    /** What the buffers are converted to as they fill. A flight recorder has none. */
    private TracefsReader.@Nullable Trace continuous;

    private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);
    private volatile boolean tracing;
    private long startedAt;
    private long stoppedAt;
    private @Nullable Pause lastPause;

    TracefsTracer(
            Options options, Machine machine, KernelFiles kernel, TracefsInstance instance, Consumer<String> say) {
        this.options = options;
        this.machine = machine;
        this.kernel = kernel;
        this.instance = instance;
        this.say = say;
        bufferBytes = Math.max(LEAST_BUFFER, options.kernelBuffer(machine));
    }

    @Override
    public List<String> script(String workload) {
        List<String> lines = new ArrayList<>(instance.creation(bufferBytes));
        lines.addAll(new TracefsEvents(instance, options.profiles(), kernel).script());
        lines.add(instance.line(new TracefsInstance.Setting("tracing_on", "1")));
        lines.add(workload);
        lines.add(instance.line(new TracefsInstance.Setting("tracing_on", "0")));
        lines.add("# spanwake record reads the buffers itself, and adds a state dump. This saves what they hold now:");
        lines.add("mkdir -p " + Shell.quote(options.output()));
        lines.add("trace-cmd extract -B " + instance.name + " -o "
                + Shell.quote(options.output().resolve("trace.dat")));
        lines.addAll(instance.removal());
        return lines;
    }

    @Override
    public void prepare() throws IOException {
        TracefsAccess access = new TracefsAccess(kernel);
        access.check();
        if (snapshotBytes() > machine.availableMemory()) {
            throw new IOException("the buffers of " + Words.count(machine.presentCpus(), "CPU") + " would take "
                    + Words.size(snapshotBytes()) + ", and " + Words.size(machine.availableMemory())
                    + " of memory is available. Give a smaller --buffer-size.");
        }
        try {
            instance.create(bufferBytes);
            reader = new TracefsReader(
                    instance, kernel, new TracefsEvents(instance, options.profiles(), kernel).enable(say));
        } catch (IOException e) {
            throw access.explain(e, Shell.isRoot());
        }
    }

    @Override
    public void start() throws IOException {
        TracefsReader.Trace trace =
                options.flight() == null ? requireNonNull(reader).open(options.output()) : null;
        continuous = trace;
        resume();
        if (trace != null) {
            // A dump of many descriptors takes seconds, in which the buffers fill.
            long[] readAt = {startedAt};
            dump().write(trace.stateDump(), () -> {
                if (System.nanoTime() - readAt[0] > POLL_MILLIS * 1_000_000) {
                    trace.readAll();
                    readAt[0] = System.nanoTime();
                }
                return System.nanoTime();
            });
            reading = CompletableFuture.runAsync(
                    () -> Uncheck.run(() -> follow(trace)), task -> new Thread(task, "spanwake-reader").start());
        }
    }

    private ProcfsDump dump() {
        return new ProcfsDump(kernel.proc(), !options.profiles().isEmpty());
    }

    private void follow(TracefsReader.Trace trace) throws IOException {
        for (; tracing; Recorder.pause(POLL_MILLIS)) {
            trace.readAll();
        }
        trace.readRest();
        trace.close(startedAt, stoppedAt);
    }

    @Override
    public void check() throws IOException {
        if (reading.isDone()) {
            awaitReader();
        }
    }

    private void awaitReader() throws IOException {
        try {
            reading.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException failure) {
                throw new IOException(
                        "the kernel's events could not be saved in " + options.output() + ": "
                                + requireNonNull(failure.getCause()).getMessage()
                                + ". If the disk is full, record to another.",
                        e);
            }
            throw e;
        }
    }

    @Override
    public Totals finish() throws IOException {
        pause();
        awaitReader();
        long lost = options.flight() == null ? requireNonNull(reader).lost() : 0;
        return new Totals(
                SyncEvents.NO_EMITTER,
                lost == 0
                        ? List.of()
                        : List.of("the kernel overwrote " + Words.count(lost, "event") + ". Record again with"
                                + " --buffer-size " + Units.lttngSize(4 * bufferBytes) + ", or to a faster disk."));
    }

    @Override
    public void rotate(Path chunk) throws IOException {
        long now = System.nanoTime();
        requireNonNull(continuous).rotate(chunk, startedAt, now);
        startedAt = now;
    }

    @Override
    public void dumpState() throws IOException {
        dump().write(requireNonNull(continuous).stateDump(), System::nanoTime);
    }

    @Override
    public long snapshotBytes() {
        return bufferBytes * machine.presentCpus();
    }

    @Override
    public void pause() throws IOException {
        if (tracing) {
            try {
                stoppedAt = System.nanoTime();
                instance.set("tracing_on", "0");
            } finally {
                tracing = false;
            }
        }
    }

    @Override
    public Optional<Path> snapshot(long maxBytes, Path folder) throws IOException {
        long bytesPerCpu = maxBytes / machine.presentCpus();
        if (bytesPerCpu < LEAST_BUFFER) {
            return Optional.empty();
        }
        TracefsReader.Trace trace = requireNonNull(reader).open(Files.createDirectory(folder));
        dump().write(trace.stateDump(), () -> stoppedAt);
        trace.readNewest(bytesPerCpu);
        trace.close(startedAt, stoppedAt);
        if (lastPause != null) {
            Pause.write(List.of(lastPause), folder.resolve(TracefsReader.FOLDER));
        }
        return Optional.of(folder);
    }

    @Override
    public void resume() throws IOException {
        // The state dump is at the time of the stop, and must not be within the pause.
        lastPause = stoppedAt == 0 ? null : new Pause(stoppedAt + 1, System.nanoTime());
        instance.set("tracing_on", "1");
        startedAt = System.nanoTime();
        tracing = true;
    }

    @Override
    public void close() throws IOException {
        try (instance;
                TracefsReader first = reader) {
            pause();
            reading.exceptionally(reported -> null).join();
        }
    }
}

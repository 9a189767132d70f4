package org.spanwake.cli.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.rings.Drainer;
import org.spanwake.cli.rings.GoTraces;
import org.spanwake.cli.rings.RingHistory;
import org.spanwake.cli.rings.RingTrace;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.text.Words;

/** Records the sync events that emitters write to their rings, beside either tracer. */
final class SpanRings implements AutoCloseable {
    private static final String FOLDER = "ust/rings";

    private final Clock clock;
    private final boolean besideLttng;
    private final Drainer drainer;
    private final JvmStacks stacks;
    private final GoTraces goTraces;
    private @Nullable RingTrace trace;
    private @Nullable RingHistory history;
    private volatile boolean sawSlowRequest;

    /** Starts to record. With {@code historyBytes} above 0, it keeps that much in memory for a snapshot or a chunk. */
    SpanRings(
            Options options,
            LongPredicate follows,
            JvmStacks stacks,
            long historyBytes,
            Clock clock,
            Consumer<String> say)
            throws IOException {
        this.clock = clock;
        this.stacks = stacks;
        besideLttng = options.tracer() == TracerKind.LTTNG;
        goTraces = new GoTraces(options.output(), historyBytes, say);
        Drainer.Settings settings = new Drainer.Settings(follows, besideLttng, say, List.of(stacks, goTraces));
        Options.Flight flight = options.flight();
        if (flight == null) {
            trace = new RingTrace(options.output().resolve(FOLDER), clock);
            drainer = Drainer.start(settings, trace);
        } else {
            history = new RingHistory(historyBytes, flight.slow(), () -> sawSlowRequest = true);
            drainer = Drainer.start(settings, history);
        }
    }

    boolean hasEmitter() {
        return drainer.totals().rings() > 0;
    }

    boolean sawSlowRequest() {
        return sawSlowRequest;
    }

    void forgetSlowRequests() {
        sawSlowRequest = false;
    }

    /** Saves the events since the last snapshot below a folder. */
    void snapshot(Path folder) throws IOException {
        if (history != null) {
            history.snapshot(folder.resolve(FOLDER), clock);
            goTraces.snapshot(folder);
            stacks.snapshot(folder);
        }
    }

    /** Moves all since the last chunk to below a folder. */
    void rotate(Path chunk) throws IOException {
        drainer.drainThen(() -> requireNonNull(trace).rotate(chunk.resolve(FOLDER)));
        goTraces.rotate(chunk);
        stacks.snapshot(chunk);
    }

    /** Turns the rings off, and takes in the last that they hold. */
    void stop() throws IOException {
        drainer.stop();
    }

    /**
     * Takes note that the tracer's pause is over. With tracefs, the next snapshot begins only now, and so must its
     * spans. LTTng's reaches back over the pause, and marks it.
     */
    void resumed() {
        if (history != null && !besideLttng) {
            history.restart();
        }
    }

    /** Moves what {@link #snapshot} has saved to below another folder. */
    static void move(Path from, Path to) throws IOException {
        for (String part : List.of(FOLDER, JfrFile.FOLDER, GoTraces.FOLDER)) {
            if (Files.exists(from.resolve(part))) {
                Files.createDirectories(to.resolve(part).resolveSibling(""));
                Files.move(from.resolve(part), to.resolve(part));
            }
        }
    }

    Tracer.Totals finish() throws IOException {
        Drainer.Totals totals = drainer.stop();
        close();
        return new Tracer.Totals(
                totals.events() > 0
                        ? SyncEvents.RECORDED
                        : totals.rings() > 0 ? SyncEvents.NO_SPAN : SyncEvents.NO_EMITTER,
                totals.lost() == 0
                        ? List.of()
                        : List.of("full rings dropped " + Words.count(totals.lost(), "sync event") + ". "
                                + Drainer.REMEDY));
    }

    @Override
    public void close() throws IOException {
        try (RingTrace last = trace) {
            trace = null;
            drainer.close();
        }
    }
}

package org.spanwake.cli.watch;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Failures;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/** Takes chunks as they come, has each window analysed, and passes the result to all that want it. */
public final class Watcher {
    /** How long the last window may take to reach a server. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** After so many windows with no span, the user is told the likely reason. */
    private static final int WINDOWS_WITHOUT_SPANS = 3;

    /**
     * @param slow null to learn what is slow for each operation
     * @param holdOff the least time between two windows that are kept for slow requests alone
     * @param skips whether to skip windows when the analysis falls behind
     */
    public record Settings(
            Duration overlap, @Nullable Duration slow, Duration holdOff, boolean skips, List<String> packages) {}

    /** All that gets the windows. With no {@code kept}, none is kept. */
    public record Outputs(
            Display display,
            Metrics metrics,
            List<Destination> destinations,
            @Nullable KeptWindows kept) {}

    private final Settings settings;
    private final ChunkSource source;
    private final Outputs outputs;
    private final ChunkQueue queue;
    private final WindowAnalyzer analyzer;
    private final Baseline baseline;

    /** For each session, the number of its last chunk that was analysed. */
    private final Map<Path, Long> reached = new HashMap<>();

    private long number;
    private long skipped;
    private long keepFrom = Long.MIN_VALUE;
    private boolean hasSeenSpans;

    public Watcher(Settings settings, ChunkSource source, Outputs outputs) {
        this.settings = settings;
        this.source = source;
        this.outputs = outputs;
        queue = new ChunkQueue(source.isOwn());
        analyzer = new WindowAnalyzer(settings.overlap, settings.packages);
        baseline = new Baseline(settings.slow);
    }

    /** Runs until the source ends, or until {@code cancelled} says to leave the waiting chunks. */
    public void run(BooleanSupplier cancelled) throws IOException {
        boolean isLast = false;
        List<Chunk> next = List.of();
        while (!isLast) {
            if (!source.hasEnded() && (settings.skips || next.isEmpty())) {
                takeNewChunks();
            }
            boolean leaves = cancelled.getAsBoolean();
            next = leaves ? List.of() : queue.next(source.hasEnded());
            isLast = leaves || (source.hasEnded() && queue.isEmpty());
            if (!next.isEmpty() || (isLast && !analyzer.held().isEmpty())) {
                analyze(next, isLast);
                // Only a collection unmaps a window's files, and until then the deleted ones still take up the disk.
                System.gc();
            }
        }
        for (Destination destination : outputs.destinations) {
            if (!destination.finish(PATIENCE)) {
                say(destination + " has not answered for the last window that it was sent.");
            }
        }
    }

    private void takeNewChunks() throws IOException {
        for (Path folder : source.poll(this::say)) {
            try {
                Chunk chunk = Chunk.read(folder);
                reached.putIfAbsent(chunk.session(), chunk.number() - 1);
                queue.add(chunk);
            } catch (IOException e) {
                say(InputException.describe(e));
                release(Stream.of(folder));
            }
        }
        if (settings.skips) {
            release(queue.skip().stream().map(Chunk::folder));
        }
    }

    private void analyze(List<Chunk> fresh, boolean isLast) throws IOException {
        List<Chunk> read =
                Stream.concat(analyzer.held().stream(), fresh.stream()).toList();
        noteGaps(fresh);
        number++;
        WindowReport report = null;
        try {
            report = analyzer.analyze(fresh, isLast, this::report);
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            skip(1, "window " + number + " is skipped: " + Failures.describe(e));
        }
        if (report != null) {
            outputs.display.show(report);
        }
        List<Chunk> held = analyzer.held();
        release(read.stream().filter(chunk -> !held.contains(chunk)).map(Chunk::folder));
    }

    /** Counts the chunks that are missing before some new ones, whoever left them out. */
    private void noteGaps(List<Chunk> fresh) {
        long missing = 0;
        for (Chunk chunk : fresh) {
            long gap = chunk.number() - requireNonNull(reached.put(chunk.session(), chunk.number())) - 1;
            if (gap != 0) {
                analyzer.restartAt(chunk);
            }
            missing = Math.max(missing, gap);
        }
        if (missing > 0) {
            number += missing;
            skip(
                    missing,
                    Words.count(missing, "window")
                            + " skipped, and their requests not counted: the analysis fell behind, or"
                            + " could not read them.");
        }
    }

    private void skip(long windows, String message) {
        skipped += windows;
        outputs.metrics.skipped(windows);
        say(message);
    }

    private WindowReport report(Window window, Pipeline pipeline) {
        Summary summary = window.summary();
        List<Finding> findings = Findings.of(summary);
        Set<String> newFindings = baseline.newFindings(findings);
        List<Integer> slow = baseline.slowRequests(summary);
        baseline.add(summary, findings);
        boolean isWorthKeeping = !newFindings.isEmpty() || (!slow.isEmpty() && window.end() >= keepFrom);
        WindowReport report = new WindowReport(
                number, skipped, window, findings, newFindings, slow, isWorthKeeping ? keep(window) : null);
        skipped = 0;
        outputs.metrics.add(report);
        for (Destination destination : outputs.destinations) {
            destination.send(report, pipeline, problem -> {
                outputs.metrics.deliveryFailed();
                say(problem);
            });
        }
        hasSeenSpans |= window.spans().size() > 0;
        if (number == WINDOWS_WITHOUT_SPANS && !hasSeenSpans) {
            say("no span so far. The service needs an emitter, and sampled requests: see 'Record' in the guide.");
        }
        return report;
    }

    private @Nullable Path keep(Window window) {
        try {
            keepFrom = window.end() + settings.holdOff.toNanos();
            return outputs.kept == null ? null : outputs.kept.keep(number, window, source.isOwn());
        } catch (IOException e) {
            say("window " + number + " is not kept: " + InputException.describe(e));
            return null;
        }
    }

    private void release(Stream<Path> chunks) throws IOException {
        if (source.isOwn()) {
            IOConsumer.forEach(chunks, chunk -> FileUtils.deleteDirectory(chunk.toFile()));
        }
    }

    private void say(String message) {
        outputs.display.say(message);
    }
}

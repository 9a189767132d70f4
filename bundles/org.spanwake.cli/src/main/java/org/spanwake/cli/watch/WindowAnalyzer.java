package org.spanwake.cli.watch;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.carryover.Carryover;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Analyses one window after another. A window counts the requests that end in it, and reads earlier chunks as far back
 * as they began.
 *
 * <pre>
 * chunks    |----- 1 -----|----- 2 -----|----- 3 -----|
 * windows   |--- 1 ---|----- 2 -----|----- 3 -----|
 * read for 3              |---------------------------|
 * </pre>
 */
final class WindowAnalyzer {
    /**
     * A window ends this long before its last chunk, and reads this long before its first request, or half a chunk if
     * that is less. A path depends on what follows it, such as a response or a lock's next holder, and Go sends its
     * events up to two seconds late.
     */
    private static final long MARGIN = 2_500_000_000L;

    private final long overlap;
    private final List<String> packages;
    private final Carryover carryover = new Carryover();
    private final RequestLedger ledger = new RequestLedger(carryover.openSpans());

    /** The chunks that the next window reads again. */
    private final List<Chunk> held = new ArrayList<>();

    private long lastEnd = Long.MIN_VALUE;

    WindowAnalyzer(Duration overlap, List<String> packages) {
        this.overlap = overlap.toNanos();
        this.packages = packages;
    }

    List<Chunk> held() {
        return List.copyOf(held);
    }

    /** Lets go of the chunks that a new one does not follow, since some between them are missing. */
    void restartAt(Chunk chunk) {
        held.removeIf(earlier -> earlier.session().equals(chunk.session()));
    }

    /**
     * Analyses the window of some new chunks. The last window reaches to their end, and needs no new one.
     *
     * @param reporter is given the window while its chunks can still be read
     */
    WindowReport analyze(List<Chunk> fresh, boolean isLast, BiFunction<Window, Pipeline, WindowReport> reporter)
            throws IOException {
        held.addAll(fresh);
        List<Chunk> chunks = held();
        long begin = chunks.stream().mapToLong(Chunk::begin).min().orElseThrow();
        long reach = chunks.stream().mapToLong(Chunk::end).max().orElseThrow();
        long margin = fresh.stream().mapToLong(chunk -> chunk.length() / 2).reduce(MARGIN, Math::min);
        long end = isLast ? reach : fresh.stream().mapToLong(Chunk::end).min().orElseThrow() - margin;
        long start = Math.min(end, Math.max(begin, lastEnd));
        // If the analysis fails, it may be for any of the chunks.
        held.clear();
        try (Pipeline pipeline = new Pipeline(chunks.stream().map(Chunk::folder).toList(), Progress.NONE)) {
            Analysis analysis = pipeline.withPackages(packages).analysisOfWindow(carryover);
            Spans spans = analysis.spans();
            BitSet due = new BitSet();
            long nextStart = end;
            for (int root : analysis.tree()
                    .requests()
                    .filter(root -> ledger.isUncounted(spans, root))
                    .toArray()) {
                if (isLast || (!spans.has(root, SpanFlag.NO_END) && spans.end(root) < end)) {
                    due.set(root);
                } else if (spans.start(root) >= end - overlap) {
                    nextStart = Math.min(nextStart, spans.start(root));
                }
            }
            IntPredicate counted =
                    span -> span != Spans.NONE && due.get(analysis.tree().root(span));
            ledger.enter(spans, counted, reach);
            lastEnd = end;
            hold(chunks, fresh, lookBack(analysis, nextStart, end) - margin, end);
            List<Integer> overlong = due.stream()
                    .filter(root -> spans.isWhole(root)
                            && carryover.openSpans().wasCompleted(spans.trace(root), spans.id(root)))
                    .boxed()
                    .toList();
            return reporter.apply(
                    new Window(start, end, chunks, Summarizer.summarize(analysis, counted, Progress.NONE), overlong),
                    pipeline);
        }
    }

    /** From when the next window must read: from the start of all requests that its own may have waited for. */
    private long lookBack(Analysis analysis, long nextStart, long end) {
        Spans spans = analysis.spans();
        return analysis.tree()
                .requests()
                .filter(root -> spans.end(root) > nextStart && spans.start(root) >= end - overlap)
                .mapToLong(spans::start)
                .reduce(nextStart, Math::min);
    }

    private void hold(List<Chunk> chunks, List<Chunk> fresh, long lookBack, long end) {
        chunks.stream()
                .filter(chunk -> chunk.end() > lookBack || fresh.contains(chunk))
                .forEach(held::add);
        ledger.forgetBefore(held.stream().mapToLong(Chunk::begin).reduce(end - overlap, Math::min) - MARGIN);
    }
}

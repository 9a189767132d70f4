package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/**
 * An analysed recording: its spans and their critical paths. Ids, states and waits are spelt as in the command line's
 * CSV, times are Unix nanoseconds, and what is absent is the empty string. Any thread may use it.
 */
public final class Spanwake {
    /** A span. Later releases may add methods, so do not implement this. */
    public interface Span {
        String traceId();

        String spanId();

        String parentId();

        String service();

        String operation();

        long startNanos();

        long durationNanos();

        /** Its critical path, which tiles its duration. It is computed on each call. */
        List<Step> path();
    }

    /** A segment of a critical path. Later releases may add methods, so do not implement this. */
    public interface Step {
        long startNanos();

        long durationNanos();

        String state();

        String thread();

        String ownerTraceId();

        String waitKind();
    }

    private record SpanView(
            String traceId,
            String spanId,
            String parentId,
            String service,
            String operation,
            long startNanos,
            long durationNanos,
            Supplier<List<Step>> steps)
            implements Span {
        @Override
        public List<Step> path() {
            return steps.get();
        }
    }

    private record StepView(
            long startNanos, long durationNanos, String state, String thread, String ownerTraceId, String waitKind)
            implements Step {}

    private final Analysis analysis;

    private Spanwake(Analysis analysis) {
        this.analysis = analysis;
    }

    /**
     * Analyses session folders, or archives of them, as one recording.
     *
     * @throws IOException with a message for the user, if they cannot be read or lack what the analysis needs
     */
    public static Spanwake analyze(List<Path> paths) throws IOException {
        return new Spanwake(Pipeline.analyze(paths, Progress.NONE));
    }

    /** Every span, by its start. */
    public Stream<Span> spans() {
        Spans spans = analysis.spans();
        return analysis.tree()
                .inOrder()
                .mapToObj(span -> new SpanView(
                        spans.traceId(span),
                        spans.spanId(span),
                        spans.parentId(span),
                        spans.service(span),
                        spans.operation(span),
                        spans.start(span),
                        spans.duration(span),
                        () -> new PathSegments(analysis.graph())
                                .of(span).stream().map(this::step).toList()));
    }

    /** What limits the results, such as lost events, in words. */
    public List<String> warnings() {
        return analysis.warnings();
    }

    private Step step(Segment segment) {
        Lane lane = segment.lane();
        return new StepView(
                segment.start(),
                segment.duration(),
                Words.id(segment.state()),
                lane == null ? "" : lane.thread().name(),
                segment.owner() == Spans.NONE ? "" : analysis.spans().traceId(segment.owner()),
                segment.waitKind());
    }
}

package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;

/** Analyses labs, and tells paths as lines such as {@code 10-30 running C for C}. */
abstract class Scenario {
    @TempDir
    Path folder;

    Analysis analysis;

    void analyze(Lab... labs) throws IOException {
        for (Lab lab : labs) {
            lab.write(folder);
        }
        analysis = Pipeline.analyze(List.of(folder), Progress.NONE);
    }

    int span(String operation) {
        return analysis.tree()
                .inOrder()
                .filter(s -> analysis.spans().operation(s).equals(operation))
                .findFirst()
                .orElseThrow();
    }

    static long ms(long time) {
        return Math.round((double) (time - Lab.EPOCH) / Lab.MS);
    }

    List<Segment> segments(String operation) {
        return new PathSegments(analysis.graph()).of(span(operation));
    }

    String detailAt(String operation, double ms) {
        long time = Lab.EPOCH + Lab.nanos(ms);
        return new PathSegments(analysis.graph())
                .of(span(operation), time, time + 1)
                .get(0)
                .detail();
    }

    String quality(String operation) {
        return PathTotals.aggregator(analysis.graph()).sum(span(operation)).quality(analysis.spans(), span(operation));
    }

    /** Each line has the times, the state and the thread; then the owner and the wait, if there are any. */
    void assertPath(String operation, String... expected) {
        assertLines(
                operation,
                expected,
                segment -> Words.id(segment.state())
                        + (segment.lane() == null
                                ? ""
                                : " " + segment.lane().thread().name())
                        + named(" for ", segment.owner())
                        + (segment.link() == null ? "" : " (" + segment.waitKind() + ")"));
    }

    /** Each line has the times and the kind of delay, and then the request that it was behind, if there is one. */
    void assertCauses(String operation, String... expected) {
        assertLines(
                operation,
                expected,
                segment -> Words.id(segment.blame().delay()) + named(" behind ", segment.behind()));
    }

    private String named(String prefix, int span) {
        return span == Spans.NONE ? "" : prefix + analysis.spans().operation(span);
    }

    private void assertLines(String operation, String[] expected, Function<Segment, String> words) {
        List<String> lines = new ArrayList<>();
        String open = "";
        long from = 0;
        long reached = analysis.spans().start(span(operation));
        for (Segment segment : segments(operation)) {
            assertEquals(reached, segment.start());
            reached = segment.end();
            if (ms(segment.end()) == ms(segment.start())) {
                continue;
            }
            String what = words.apply(segment);
            if (what.equals(open)) {
                lines.remove(lines.size() - 1);
            } else {
                from = ms(segment.start());
            }
            open = what;
            lines.add(from + "-" + ms(segment.end()) + " " + what);
        }
        assertEquals(analysis.spans().end(span(operation)), reached);
        assertEquals(List.of(expected), lines);
    }
}

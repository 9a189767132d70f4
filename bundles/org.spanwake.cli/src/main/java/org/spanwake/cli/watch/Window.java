package org.spanwake.cli.watch;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * The requests that ended between two Unix times.
 *
 * @param chunks all that were read for it
 * @param overlong its requests that began before those chunks, and so are only partly explained
 */
record Window(long start, long end, List<Chunk> chunks, Summary summary, List<Integer> overlong) {
    Spans spans() {
        return summary.analysis().spans();
    }

    /** The warnings of its analysis, without those that only the spans at the two ends of its chunks have raised. */
    List<String> warnings() {
        Set<Counter> usual = EnumSet.of(Counter.SPANS_WITHOUT_START, Counter.SPANS_WITHOUT_END);
        if (summary.all().flagged() == 0) {
            usual.add(Counter.SPANS_WITHOUT_THREAD);
        }
        return summary.analysis().warnings().stream()
                .filter(line -> usual.stream().noneMatch(counter -> line.startsWith(Words.id(counter))))
                .toList();
    }

    /** How many requests a second a count is. */
    double rate(long requests) {
        return end > start ? requests * 1e9 / (end - start) : 0;
    }
}

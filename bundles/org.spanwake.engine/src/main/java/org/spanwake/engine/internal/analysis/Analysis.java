package org.spanwake.engine.internal.analysis;

import java.io.Serializable;
import java.util.List;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.hosts.ClockCorrection;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.Need;
import org.spanwake.engine.internal.spanfile.SpanJoin;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.waits.Arrivals;

/** A recording, analysed. It holds no file open, does not change, and may be read by any thread. */
public record Analysis(
        MergedGraph graph, Arrivals arrivals, List<ClockCorrection> clocks, Counters counters, SpanJoin join)
        implements Serializable {

    public Spans spans() {
        return graph.spans();
    }

    public SpanTree tree() {
        return graph.tree();
    }

    /** The hosts without the one that stands for the spans of files alone. */
    public List<Host> tracedHosts() {
        return graph.hosts().stream()
                .filter(host -> !join.isUntraced(host.index()))
                .toList();
    }

    /** What a reader of any result should know: the raised counters, and the events that a host did not record. */
    public List<String> warnings() {
        List<String> warnings = counters.lines();
        for (Host host : tracedHosts()) {
            if (!host.kernel().has(Need.SWITCHES)) {
                warnings.add(host.name() + " has no kernel trace with context switches, so its spans are unknown");
                continue;
            }
            for (Need need : Need.values()) {
                if (need.level() == Need.Level.IMPORTANT && !host.kernel().has(need)) {
                    warnings.add(host.name() + " did not record " + need.title() + ": " + need.cost());
                }
            }
        }
        return warnings;
    }

    /** When the recording begins: with its first kernel trace, or else with its first span. */
    public long start() {
        return tracedHosts().stream()
                .mapToLong(host -> host.kernel().start())
                .filter(start -> start != Long.MIN_VALUE)
                .min()
                .orElseGet(() ->
                        tree().inOrder().limit(1).mapToLong(spans()::start).sum());
    }
}

package org.spanwake.engine.internal.analysis;

import java.util.List;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.LongColumn;

/**
 * An analysed recording, from which all results are made. It holds no file open, does not change, and is thread-safe.
 *
 * @param queued for each span, how long its request had waited before it began, in nanoseconds; -1 if that is not known
 * @param clocks the correction of each host's clock
 */
public record Analysis(
        MergedGraph graph,
        LongColumn queued,
        List<ClockCorrection> clocks,
        Counters counters,
        SpanJoin join,
        Stacks stacks) {
    /** The same analysis, in which the application is the code of some packages. */
    public Analysis withPackages(List<String> packages) {
        return new Analysis(graph, queued, clocks, counters, join, stacks.withPackages(packages));
    }

    public Spans spans() {
        return graph.spans();
    }

    public SpanTree tree() {
        return graph.tree();
    }

    /** The real hosts, without the placeholder that holds the spans which are only in span files. */
    public List<Host> tracedHosts() {
        return graph.hosts().stream()
                .filter(host -> !join.isUntraced(host.index()))
                .toList();
    }

    /** What recorded the kernel traces, so that advice is for the same tracer. */
    public Tracer tracer() {
        return Tracer.ofAll(tracedHosts().stream().map(host -> host.kernel().tracer()));
    }

    /** What a reader of any result should know: the raised counters, and the events that a host did not record. */
    public List<String> warnings() {
        List<String> warnings = counters.lines();
        for (Host host : tracedHosts()) {
            if (!host.kernel().has(Capability.SWITCHES)) {
                warnings.add(host.name() + " has no kernel trace with context switches, so its spans are unknown");
                continue;
            }
            for (Capability capability : Capability.values()) {
                if (capability.level == Capability.Level.IMPORTANT
                        && !host.kernel().has(capability)) {
                    warnings.add(host.name() + " did not record " + capability.title + ": " + capability.cost);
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

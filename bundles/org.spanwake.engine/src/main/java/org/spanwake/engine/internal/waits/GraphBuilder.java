package org.spanwake.engine.internal.waits;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.column.Cores;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.Progress;

/** Fills a merged graph's lanes. */
public final class GraphBuilder {
    private GraphBuilder() {}

    /** Returns when the graph's requests arrived. */
    public static Arrivals fill(MergedGraph graph, List<Groundwork> groundwork, Counters counters, Progress progress) {
        LongConsumer done = progress.counting("Linking waits", graph.laneCount());
        Traffic traffic = new Traffic(graph, groundwork, counters);
        CallIndex calls = new CallIndex(traffic);
        traffic.findPartners();
        List<Runnable> tasks = new ArrayList<>();
        for (int host = 0; host < groundwork.size(); host++) {
            HostThreads threads = traffic.threads(graph.hosts().get(host));
            tasks.addAll(new LaneBuilder(threads, groundwork.get(host).limits(), calls).tasks(done));
        }
        Cores.run(tasks);
        return new Arrivals(graph, PacketArrivals.of(calls));
    }
}

package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Parallel;

/** Fills a merged graph's lanes. */
public final class GraphBuilder {
    private GraphBuilder() {}

    /** Returns for each span how long its request had waited before it began, or -1 if that is not known. */
    public static LongColumn fill(
            MergedGraph graph, List<BackgroundInference> groundwork, Counters counters, Progress progress) {
        LongConsumer done = progress.counting("Linking waits", graph.laneCount());
        NetworkTraffic traffic = new NetworkTraffic(graph, groundwork, counters);
        ExchangeIndex calls = new ExchangeIndex(traffic);
        traffic.findPartners();
        List<Runnable> tasks = new ArrayList<>();
        for (int host = 0; host < groundwork.size(); host++) {
            HostThreads threads = traffic.threads(graph.hosts().get(host));
            tasks.addAll(new LaneBuilder(threads, groundwork.get(host).limits(), calls).tasks(done));
        }
        Parallel.run(tasks);
        return new SocketQueueTimes(graph, RequestArrivals.of(calls)).ofAllSpans();
    }
}

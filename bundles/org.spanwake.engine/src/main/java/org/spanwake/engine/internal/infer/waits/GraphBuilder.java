package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Parallel;

/** The entry point of inference: decides what each wait was for, and fills a merged graph's lanes. */
public final class GraphBuilder {
    private GraphBuilder() {}

    /** Returns for each span how long its request had waited before it began, or -1 if that is not known. */
    public static LongColumn fill(
            MergedGraph graph, List<BackgroundInference> background, Counters counters, Progress progress) {
        LongConsumer done = progress.counting("Linking waits", graph.laneCount());
        NetworkTraffic traffic = new NetworkTraffic(graph, background, counters);
        // These need no exchanges, so they are made beside those.
        List<ForkJoinTask<FutexWakeMatcher>> wakes = new ArrayList<>();
        List<ForkJoinTask<AttachIntervals>> intervals = new ArrayList<>();
        for (Host host : graph.hosts()) {
            wakes.add(ForkJoinTask.adapt(() -> new FutexWakeMatcher(traffic.threads(host)))
                    .fork());
            intervals.add(
                    ForkJoinTask.adapt(() -> new AttachIntervals(graph, host)).fork());
        }
        ExchangeIndex exchangeIndex = new ExchangeIndex(traffic);
        traffic.findPartners();
        // No lane may be added while they read the graph.
        intervals.forEach(ForkJoinTask::join);
        wakes.forEach(ForkJoinTask::join);
        List<Runnable> tasks = new ArrayList<>();
        for (int host = 0; host < background.size(); host++) {
            HostThreads threads = traffic.threads(graph.hosts().get(host));
            HostContext context = new HostContext(
                    threads,
                    exchangeIndex,
                    wakes.get(host).join(),
                    intervals.get(host).join(),
                    new PlaceholderLanes(graph, threads.host));
            tasks.addAll(new LaneBuilder(context, background.get(host).throttling()).tasks(done));
        }
        // This reads no lane's nodes, so it need not wait for them.
        ForkJoinTask<LongColumn> queued = ForkJoinTask.adapt(() -> new SocketQueueTimes(exchangeIndex).ofAllSpans())
                .fork();
        Parallel.run(tasks);
        return queued.join();
    }
}

package org.spanwake.engine.internal.analysis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.engine.internal.graph.Groundwork;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Flow;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.kernel.KernelReader;
import org.spanwake.engine.internal.recording.CgroupLog;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.sync.Ownership;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.sync.SyncReader;

/** Runs the passes over each host's traces. */
final class HostReader {
    private final Recording recording;
    private final Progress progress;
    private final List<HostTraces> traces;
    private final Set<Flow> crossingFlows = new HashSet<>();

    HostReader(Recording recording, Progress progress) throws IOException {
        this.recording = recording;
        this.progress = progress;
        this.traces = recording.hosts();
        findCrossingFlows();
    }

    /** Knowing which flows a traced host receives, a sender need not keep what it sends to anyone else. */
    private void findCrossingFlows() throws IOException {
        List<CtfTrace> kernels = traces.stream()
                .flatMap(host -> Stream.ofNullable(host.kernel()))
                .toList();
        if (kernels.size() > 1) {
            LongConsumer bytes = progress.counting(
                    "Finding connections",
                    kernels.stream().mapToLong(CtfTrace::bytes).sum());
            for (CtfTrace kernel : kernels) {
                crossingFlows.addAll(KernelReader.receivedFlows(kernel, bytes));
            }
        }
    }

    /** Each host has a transform of its times. A kernel trace that is already read is not read again. */
    Reading read(List<LongUnaryOperator> transforms, Map<Integer, KernelHistory> alreadyRead) throws IOException {
        LongConsumer bytes = progress.counting(
                "Reading events",
                traces.stream()
                        .flatMap(HostTraces::traces)
                        .mapToLong(CtfTrace::bytes)
                        .sum());
        Counters counters = new Counters();
        counters.addAll(recording.counters());
        Spans spans = new Spans();
        List<Host> hosts = new ArrayList<>();
        List<Groundwork> groundwork = new ArrayList<>();
        for (HostTraces host : traces) {
            int index = hosts.size();
            long offset = host.clockOffset();
            LongUnaryOperator transform = transforms.get(index);
            LongUnaryOperator timeBase = sinceZero -> transform.applyAsLong(sinceZero + offset);
            CtfTrace kernelTrace = host.kernel();
            KernelHistory kernel = alreadyRead.get(index);
            if (kernel == null) {
                kernel = kernelTrace == null
                        ? new KernelHistory(Set.of())
                        : KernelReader.read(kernelTrace, timeBase, crossingFlows, bytes);
            }
            counters.addAll(kernel.counters());

            CgroupLog cgroups = kernelTrace == null
                    ? CgroupLog.NONE
                    : CgroupLog.near(kernelTrace.folders().get(0), counters);
            groundwork.add(new Groundwork(kernel, cgroups));
            Ownership owners = SyncReader.read(index, host.user(), kernel, timeBase, spans, counters, bytes);
            hosts.add(new Host(index, host.name(), kernel, owners, cgroups));
        }
        return new Reading(hosts, groundwork, spans, new SpanTree(spans, counters), counters);
    }
}

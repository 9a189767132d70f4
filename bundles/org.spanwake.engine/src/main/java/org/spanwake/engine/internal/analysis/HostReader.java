package org.spanwake.engine.internal.analysis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.engine.internal.hosts.Host;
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
import org.spanwake.engine.internal.waits.Groundwork;

/** Runs the passes over each host's traces. */
final class HostReader {
    private final Recording recording;
    private final Progress progress;
    private final List<HostTraces> traces;

    HostReader(Recording recording, Progress progress) {
        this.recording = recording;
        this.progress = progress;
        this.traces = recording.hosts();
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
                        : KernelReader.read(kernelTrace, timeBase, bytes);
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

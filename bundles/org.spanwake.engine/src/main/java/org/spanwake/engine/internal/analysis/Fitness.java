package org.spanwake.engine.internal.analysis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.HowToRecord;
import org.spanwake.engine.internal.recording.Need;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.SyncReader;
import org.spanwake.engine.internal.text.Words;

/** Whether a recording is fit for analysis, and each thing that it lacks. */
public record Fitness(int spans, List<String> hosts, List<Problem> problems, Counters counters) {
    /** Something that a host's traces lack, what that costs, and the commands that mend it in the next recording. */
    public record Problem(String host, Need.Level level, String lack, String cost, List<String> commands) {}

    /** With every request traced, spans own far more than this of the running time of their threads. */
    private static final double SAMPLED_COVERAGE = 0.2;

    public boolean isFit() {
        return problems.stream().allMatch(problem -> problem.level() == Need.Level.USEFUL);
    }

    public static Fitness of(Recording recording, Progress progress) throws IOException {
        if (recording.hosts().isEmpty()) {
            throw new RecordingException(Prerequisites.missing(recording).orElseThrow());
        }
        Analysis analysis = Analyzer.analyzeAsIs(recording, progress);
        List<Problem> problems = new ArrayList<>();
        for (Host host : analysis.graph().hosts()) {
            addKernelProblems(host, recording.hosts().get(host.index()), problems);
        }
        if (analysis.spans().size() == 0) {
            problems.add(new Problem(
                    "",
                    Need.Level.REQUIRED,
                    "no spans",
                    "nothing says which thread served which request",
                    HowToRecord.SYNC));
        }
        addLosses(analysis, problems);
        addSampling(analysis, problems);
        problems.sort(Comparator.comparing(Problem::level));
        List<String> hosts =
                recording.hosts().stream().map(HostTraces::name).distinct().toList();
        return new Fitness(analysis.spans().size(), hosts, problems, analysis.counters());
    }

    private static void addKernelProblems(Host host, HostTraces traces, List<Problem> problems) {
        if (traces.kernel() == null) {
            problems.add(new Problem(
                    host.name(), Need.Level.REQUIRED, "no kernel trace", "its spans are unknown", HowToRecord.KERNEL));
            return;
        }
        for (Need need : Need.values()) {
            if (!host.kernel().has(need)) {
                problems.add(new Problem(
                        host.name(),
                        need.level(),
                        "no events for " + need.title(),
                        need.cost(),
                        List.of(need.command())));
            }
        }
        if (host.kernel().has(Need.STATE_DUMP) && !host.kernel().hasStateDump()) {
            problems.add(new Problem(
                    host.name(),
                    Need.Level.USEFUL,
                    "the state dump was overwritten",
                    Need.STATE_DUMP.cost(),
                    List.of(HowToRecord.STATE_DUMP)));
        }
        if (!traces.user().stream().allMatch(SyncReader::hasThreadContext)) {
            problems.add(new Problem(
                    host.name(),
                    Need.Level.USEFUL,
                    "sync events have no vtid context",
                    "a span's thread is taken from its CPU, which fails where"
                            + " kernel events are lost or the thread moves at that instant",
                    List.of(HowToRecord.CONTEXTS)));
        }
    }

    private static void addSampling(Analysis analysis, List<Problem> problems) {
        double coverage = Coverage.of(analysis);
        if (coverage < SAMPLED_COVERAGE) {
            problems.add(new Problem(
                    "",
                    Need.Level.USEFUL,
                    "spans cover " + Words.percent(coverage)
                            + " of the work of their threads, as when few requests are sampled",
                    "most requests that block others have no span, so a blocker is named by its thread and resource;"
                            + " states and findings still hold",
                    List.of("java -Dspanwake.unsampled=true ...   # the emitter then writes events for every span")));
        }
    }

    private static void addLosses(Analysis analysis, List<Problem> problems) {
        Counters counters = analysis.counters();
        long touched = analysis.tree()
                .requests()
                .filter(r -> analysis.spans().has(r, SpanFlag.LOST_EVENTS))
                .count();
        String cost = "part of the time of " + Words.count(touched, "request") + " may be unknown";
        long discarded = counters.get(Counter.DISCARDED_EVENTS);
        long missing = counters.get(Counter.MISSING_PACKETS);
        if (discarded + missing > 0) {
            String lack = discarded > 0
                    ? Words.count(discarded, "event") + " discarded"
                    : Words.count(missing, "packet") + " overwritten";
            problems.add(new Problem(
                    "",
                    Need.Level.IMPORTANT,
                    lack,
                    cost,
                    List.of(HowToRecord.KERNEL_CHANNEL, HowToRecord.USER_CHANNEL)));
        }
        if (counters.get(Counter.MISSING_STREAMS) > 0) {
            problems.add(new Problem(
                    "",
                    Need.Level.IMPORTANT,
                    Words.count(counters.get(Counter.MISSING_STREAMS), "missing stream file"),
                    cost,
                    List.of("cp -r SESSION COPY   # every file of the session's folder")));
        }
        if (counters.get(Counter.DAMAGED_PACKETS) > 0) {
            problems.add(new Problem(
                    "",
                    Need.Level.IMPORTANT,
                    Words.count(counters.get(Counter.DAMAGED_PACKETS), "damaged packet"),
                    cost,
                    List.of("lttng destroy   # before the trace is copied")));
        }
    }
}

package org.spanwake.engine.internal.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.text.Words;

/** Whether a recording is fit for analysis, and each thing that it lacks. */
public record RecordingCheck(int spans, List<String> hosts, List<Problem> problems, Counters counters) {
    /** Something that a host's traces lack, what that costs, and the commands that mend it in the next recording. */
    public record Problem(String host, Capability.Level level, String lack, String cost, List<String> commands) {}

    /** With every request traced, spans own far more than this of the running time of their threads. */
    private static final double SAMPLED_COVERAGE = 0.2;

    public boolean isFit() {
        return problems.stream().allMatch(problem -> problem.level() == Capability.Level.USEFUL);
    }

    /** Takes an analysis of whatever some sources hold. */
    public static RecordingCheck of(Analysis analysis, List<TraceSource> sources) {
        List<Problem> problems = new ArrayList<>();
        for (Host host : analysis.graph().hosts()) {
            addKernelProblems(host, sources.get(host.index()), problems);
        }
        if (analysis.spans().size() == 0) {
            problems.add(new Problem(
                    "",
                    Capability.Level.REQUIRED,
                    "no spans",
                    "nothing says which thread served which request",
                    LttngCommands.SYNC));
        }
        addLosses(analysis, problems);
        addSampling(analysis, problems);
        problems.sort(Comparator.comparing(Problem::level));
        List<String> hosts =
                sources.stream().map(TraceSource::hostName).distinct().toList();
        return new RecordingCheck(analysis.spans().size(), hosts, problems, analysis.counters());
    }

    private static void addKernelProblems(Host host, TraceSource source, List<Problem> problems) {
        if (!source.has(TraceSource.Content.KERNEL_TRACE)) {
            problems.add(new Problem(
                    host.name(),
                    Capability.Level.REQUIRED,
                    "no kernel trace",
                    "its spans are unknown",
                    LttngCommands.KERNEL));
            return;
        }
        for (Capability need : Capability.values()) {
            if (!host.kernel().has(need)) {
                problems.add(new Problem(
                        host.name(),
                        need.level,
                        "no events for " + need.title,
                        need.cost,
                        List.of(LttngCommands.enable(need))));
            }
        }
        if (host.kernel().has(Capability.STATE_DUMP) && !host.kernel().hasStateDump()) {
            problems.add(new Problem(
                    host.name(),
                    Capability.Level.USEFUL,
                    "the state dump was overwritten",
                    Capability.STATE_DUMP.cost,
                    List.of(LttngCommands.STATE_DUMP)));
        }
        if (!source.has(TraceSource.Content.SPAN_THREAD_IDS)) {
            problems.add(new Problem(
                    host.name(),
                    Capability.Level.USEFUL,
                    "sync events have no vtid context",
                    "a span's thread is taken from its CPU, which fails where"
                            + " kernel events are lost or the thread moves at that instant",
                    List.of(LttngCommands.CONTEXTS)));
        }
    }

    private static void addSampling(Analysis analysis, List<Problem> problems) {
        double coverage = SpanCoverage.of(analysis);
        if (coverage < SAMPLED_COVERAGE) {
            problems.add(new Problem(
                    "",
                    Capability.Level.USEFUL,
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
                    Capability.Level.IMPORTANT,
                    lack,
                    cost,
                    List.of(LttngCommands.KERNEL_CHANNEL, LttngCommands.USER_CHANNEL)));
        }
        if (counters.get(Counter.MISSING_STREAMS) > 0) {
            problems.add(new Problem(
                    "",
                    Capability.Level.IMPORTANT,
                    Words.count(counters.get(Counter.MISSING_STREAMS), "missing stream file"),
                    cost,
                    List.of("cp -r SESSION COPY   # every file of the session's folder")));
        }
        if (counters.get(Counter.DAMAGED_PACKETS) > 0) {
            problems.add(new Problem(
                    "",
                    Capability.Level.IMPORTANT,
                    Words.count(counters.get(Counter.DAMAGED_PACKETS), "damaged packet"),
                    cost,
                    List.of("lttng destroy   # before the trace is copied")));
        }
    }
}

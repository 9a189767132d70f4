package org.spanwake.engine.internal.analysis.findings;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Capability.Level;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.store.Timeline;
import org.spanwake.engine.internal.text.Words;

/** The result of {@code spanwake check}: whether a recording is fit for analysis, and each thing that it lacks. */
public record RecordingCheck(int spans, List<String> hosts, List<Problem> problems, Counters counters) {
    /** Something that a host's traces lack, what that costs, and the commands that fix it in the next recording. */
    public record Problem(String host, Level level, String lack, String cost, List<String> commands) {}

    /** A lower {@link #spanCoverage} suggests sampling. With every request traced, it is far higher. */
    private static final double SAMPLED_COVERAGE = 0.2;

    public boolean isFit() {
        return problems.stream().allMatch(problem -> problem.level() == Level.USEFUL);
    }

    /** Checks some sources, given the summary of whatever they hold. */
    public static RecordingCheck of(Summary summary, List<TraceSource> sources, Tracer tracer) {
        Analysis analysis = summary.analysis();
        int spans = analysis.spans().size() - (int) analysis.join().inferred;

        List<Problem> problems = new ArrayList<>();
        for (Host host : analysis.tracedHosts()) {
            addKernelProblems(host, sources.get(host.index()), tracer, problems);
        }
        if (spans == 0) {
            String cost = "nothing says which thread served which request";
            problems.add(new Problem("", Level.REQUIRED, "no spans", cost, tracer.sync()));
        }

        addOmissions(analysis.counters(), problems);
        addLosses(analysis, tracer, problems);
        addUnexplained(summary, problems);
        addPacketsWithoutHeaders(analysis.counters(), tracer, problems);
        addSampling(analysis, problems);
        problems.sort(Comparator.comparing(Problem::level));
        List<String> hosts =
                sources.stream().map(TraceSource::hostName).distinct().toList();
        return new RecordingCheck(spans, hosts, problems.stream().distinct().toList(), analysis.counters());
    }

    private static void addKernelProblems(Host host, TraceSource source, Tracer usual, List<Problem> problems) {
        String name = host.name();
        if (!source.has(TraceSource.Content.KERNEL_TRACE)) {
            String cost = "its spans are unknown";
            problems.add(new Problem(name, Level.REQUIRED, "no kernel trace", cost, usual.kernel()));
            return;
        }
        for (Capability capability : Capability.values()) {
            if (!host.kernel().has(capability)) {
                String lack = "no events for " + capability.title;
                List<String> commands = source.tracer().enable(capability);
                problems.add(new Problem(name, capability.level, lack, capability.cost, commands));
            }
        }
        if (host.kernel().has(Capability.STATE_DUMP) && !host.kernel().hasStateDump()) {
            String lack = "the state dump was overwritten";
            String cost = Capability.STATE_DUMP.cost;
            problems.add(
                    new Problem(name, Level.USEFUL, lack, cost, source.tracer().stateDump()));
        }
        if (!source.has(TraceSource.Content.SPAN_THREAD_IDS)) {
            String lack = "sync events have no vtid context";
            String cost = "a span's thread is taken from its CPU, which fails where kernel events are lost or the"
                    + " thread moves at that instant";
            problems.add(
                    new Problem(name, Level.USEFUL, lack, cost, source.tracer().contexts()));
        }
    }

    private static void addOmissions(Counters counters, List<Problem> problems) {
        // What cannot be read is the likely cause of any other lack, so it comes first.
        Level level = problems.stream().anyMatch(problem -> problem.level() == Level.REQUIRED)
                ? Level.REQUIRED
                : Level.IMPORTANT;
        problems.addAll(
                0,
                counters.notes(Counter.SKIPPED_INPUTS).stream()
                        .map(note -> new Problem("", level, note, "spans or whole hosts may be missing", List.of()))
                        .toList());
        for (Counter counter : List.of(
                Counter.IGNORED_FILES,
                Counter.IGNORED_SPAN_FILES,
                Counter.DAMAGED_SPAN_FILES,
                Counter.UNUSED_STACK_FILES,
                Counter.UNUSED_GO_TRACES,
                Counter.DAMAGED_GO_TRACES,
                Counter.UNREADABLE_FILES)) {
            for (String note : counters.notes(counter)) {
                problems.add(new Problem("", Level.USEFUL, note, "what it holds is left out", List.of()));
            }
        }
    }

    /** Adds what the summary's finding on unknown time says. If that warns, the recording is not fit. */
    private static void addUnexplained(Summary summary, List<Problem> problems) {
        Findings.unknownTime(summary).ifPresent(finding -> {
            Level level = finding.severity() == Finding.Severity.INFO ? Level.USEFUL : Level.IMPORTANT;
            String lack = StringUtils.uncapitalize(StringUtils.chop(finding.summary()));
            String cost = StringUtils.chop(
                    ("much of any answer is unknown. " + finding.explanation() + " " + finding.advice()).strip());
            problems.add(new Problem("", level, lack, cost, List.of()));
        });
        if (summary.all().requests() < summary.cutRequests()) {
            String lack = Words.count(summary.cutRequests(), "request") + " without a start or an end, and "
                    + Words.number(summary.all().requests()) + " with both";
            Level level = summary.all().requests() == 0 ? Level.IMPORTANT : Level.USEFUL;
            problems.add(
                    new Problem("", level, lack, "only whole requests are in a summary. Record for longer", List.of()));
        }
    }

    private static void addPacketsWithoutHeaders(Counters counters, Tracer tracer, List<Problem> problems) {
        long wakeUps = counters.get(Counter.PACKETS_WITHOUT_HEADERS);
        if (wakeUps > 0) {
            String lack = "packets without headers, as when "
                    + (tracer == Tracer.LTTNG
                            ? "a device has GRO off or lttng-modules is older than 2.9"
                            : "no probe reads them");
            String cost = "the peer and the sender are unknown for " + Words.count(wakeUps, "network wait");
            problems.add(new Problem("", Level.USEFUL, lack, cost, tracer.packetHeaders()));
        }
    }

    private static void addSampling(Analysis analysis, List<Problem> problems) {
        double coverage = spanCoverage(analysis);
        if (coverage < SAMPLED_COVERAGE) {
            String lack = "spans cover " + Words.percent(coverage)
                    + " of the work of their threads, as when few requests are sampled";
            String cost = "most requests that block others have no span, so a blocker is named by its thread and"
                    + " resource; states and findings still hold";
            String command = "java -Dspanwake.unsampled=true ...   # the emitter then writes events for every span";
            problems.add(new Problem("", Level.USEFUL, lack, cost, List.of(command)));
        }
    }

    private static void addLosses(Analysis analysis, Tracer tracer, List<Problem> problems) {
        Counters counters = analysis.counters();
        long touched = analysis.tree()
                .requests()
                .filter(request -> analysis.spans().has(request, SpanFlag.LOST_EVENTS))
                .count();
        String cost = "part of the time of " + Words.count(touched, "request") + " may be unknown";
        long discarded = counters.get(Counter.DISCARDED_EVENTS);
        long missing = counters.get(Counter.MISSING_PACKETS);
        if (discarded + missing > 0) {
            String lack = Stream.of(
                            discarded == 0 ? "" : Words.count(discarded, "event") + " discarded",
                            missing == 0 ? "" : Words.count(missing, "packet") + " overwritten")
                    .filter(part -> !part.isEmpty())
                    .collect(Collectors.joining(" and "));
            problems.add(new Problem("", Level.IMPORTANT, lack, cost, tracer.largerBuffers()));
        }
        if (counters.get(Counter.MISSING_STREAMS) > 0) {
            String lack = Words.count(counters.get(Counter.MISSING_STREAMS), "missing stream file");
            String command = tracer == Tracer.TRACE_CMD
                    ? "trace-cmd record ...   # on all CPUs, with no -M"
                    : "cp -r SESSION COPY   # every file of the session's folder";
            problems.add(new Problem("", Level.IMPORTANT, lack, cost, List.of(command)));
        }
        if (counters.get(Counter.DAMAGED_PACKETS) > 0) {
            String lack = Words.count(counters.get(Counter.DAMAGED_PACKETS), "damaged packet");
            problems.add(new Problem("", Level.IMPORTANT, lack, cost, List.of(tracer.finish())));
        }
    }

    /** The share of the serving threads' running time that spans own, between each host's first and last span. */
    private static double spanCoverage(Analysis analysis) {
        Spans spans = analysis.spans();
        long owned = 0;
        long all = 0;
        for (Host host : analysis.tracedHosts()) {
            int[] hostSpans = IntStream.range(0, spans.size())
                    .filter(span -> spans.host(span) == host.index())
                    .toArray();
            long from = IntStream.of(hostSpans).mapToLong(spans::start).min().orElse(0);
            long to = IntStream.of(hostSpans).mapToLong(spans::end).max().orElse(0);
            for (KernelThread thread : host.kernel().threads()) {
                Timeline owners = host.owners().of(thread.index());
                for (int entry = 0; owners.size() > 1 && entry < owners.size(); entry++) {
                    long nanos =
                            thread.nanosOnCpu(Math.max(from, owners.start(entry)), Math.min(to, owners.end(entry)));
                    all += nanos;
                    owned += owners.first(entry) == Spans.NONE ? 0 : nanos;
                }
            }
        }
        return all == 0 ? 1 : (double) owned / all;
    }
}

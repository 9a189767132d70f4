package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.DelayLine;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.RequestExplanation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** Writes the summary as text for a terminal. The HTML report reuses some of its sentences. */
public record SummaryText(Summary summary, TextPage page) {
    /** The percentiles of latency that every table of operations shows. */
    public static final List<Integer> PERCENTILES = List.of(50, 95, 99, 100);

    private static final int MOST_OPERATIONS = 30;

    void write(List<Finding> findings) throws IOException {
        Analysis analysis = summary.analysis();
        List<Host> hosts = analysis.tracedHosts();
        page.line(headline(summary));
        if (summary.all().flagged() > 0 && !hosts.isEmpty()) {
            String flagged = Words.count(summary.all().flagged(), "request");
            page.line("The recording is incomplete for " + flagged + ": see the quality column of 'spanwake spans'.");
        }
        if (!summary.operations().isEmpty()) {
            operations();
            slowest();
        }
        findings(findings);
        if (hosts.size() > 1) {
            page.heading("Clocks");
            for (Host host : hosts) {
                page.line("  " + host.name() + " "
                        + analysis.clocks().get(host.index()).describe());
            }
        }
    }

    public static String headline(Summary summary) {
        List<Host> hosts = summary.analysis().tracedHosts();
        String names = hosts.stream().map(Host::name).distinct().collect(Collectors.joining(", "));
        String cut = "; " + Words.number(summary.cutRequests()) + " more lack a start or an end and are left out";
        return Words.count(summary.all().requests(), "request") + " (" + Words.count(summary.spanCount(), "span") + ")"
                + (hosts.isEmpty()
                        ? " with no kernel data: paths are inferred from the times of spans"
                        : " on " + names)
                + (summary.cutRequests() == 0 ? "" : cut);
    }

    private void operations() throws IOException {
        List<Operation> all = summary.operations();
        List<Operation> shown = all.subList(0, Math.min(MOST_OPERATIONS, all.size()));
        List<List<String>> rows = latencyHeader("where the time went");
        for (Operation operation : shown) {
            GroupTotals totals = operation.all();
            String shares = TextPage.shares(totals.parts(), totals.nanos());
            rows.add(latencyRow(operation, totals.requests(), operation::percentile, shares));
        }
        page.line("");
        page.table("", "llrrrrrl", rows);
        if (shown.size() < all.size()) {
            page.line("and " + Words.count(all.size() - shown.size(), "smaller operation") + ": see --format csv");
        }
        withQueue(shown);
        page.heading("Slow against typical");
        for (Operation operation : shown) {
            page.paragraph("  ", operation.label() + ": " + contrast(operation));
        }
    }

    private static List<List<String>> latencyHeader(String lastColumn) {
        return new ArrayList<>(
                List.of(List.of("service", "operation", "count", "p50", "p95", "p99", "max", lastColumn)));
    }

    private static List<String> latencyRow(Operation operation, long count, IntToLongFunction percentile, String last) {
        List<String> row = new ArrayList<>(List.of(operation.service(), operation.name(), Words.number(count)));
        PERCENTILES.forEach(percent -> row.add(Words.duration(percentile.applyAsLong(percent))));
        row.add(last);
        return row;
    }

    /** Such as "p50 1.20 ms, p95 3.40 ms". */
    public static String p50AndP95(long[] sorted) {
        return "p50 " + Words.duration(Sorted.percentile(sorted, 50)) + ", p95 "
                + Words.duration(Sorted.percentile(sorted, 95));
    }

    /** Compares an operation's slow requests with its typical ones, and names the parts that grew most. */
    public static String contrast(Operation operation) {
        if (operation.all().requests() == 1) {
            return "only one request.";
        }
        GroupTotals slow = operation.slow();
        GroupTotals typical = operation.typical();
        long excess = operation.excess(GroupTotals::nanos);
        Map<String, Long> usual = typical.parts();
        String growth = slow.parts().entrySet().stream()
                .map(part -> Map.entry(
                        part.getKey(),
                        slow.meanPerRequest(part.getValue())
                                - typical.meanPerRequest(usual.getOrDefault(part.getKey(), 0L))))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .filter(part -> part.getValue() > 0 && part.getValue() >= excess / 10)
                .limit(3)
                .map(part -> part.getKey() + " +" + Words.duration(part.getValue()))
                .collect(Collectors.joining(", "));
        return Words.duration(slow.mean()) + " against " + Words.duration(typical.mean())
                + (growth.isEmpty() ? "." : " (" + growth + ").");
    }

    /** Says for how many requests the wait before the first span cannot be seen. Empty if it is seen for all. */
    public static String unseenQueue(Summary summary) {
        long requests = summary.all().requests();
        long unseen = requests;
        for (Operation operation : summary.operations()) {
            unseen -= operation.queuedBefore().length;
        }
        String which =
                unseen == requests ? "any request" : Words.number(unseen) + " of " + Words.count(requests, "request");
        return unseen == 0
                ? ""
                : "The wait before a request's first span cannot be seen for " + which
                        + ": it takes the packets of the request and of its response.";
    }

    private void withQueue(List<Operation> shown) throws IOException {
        List<List<String>> rows = latencyHeader("of which before the span");
        for (Operation operation : shown) {
            long[] latencies = operation.latenciesWithQueue();
            if (latencies.length > 0) {
                long[] queued = operation.queuedBefore();
                String share = Words.percent(
                        LongStream.of(queued).sum(), LongStream.of(latencies).sum());
                IntToLongFunction percentile = percent -> Sorted.percentile(latencies, percent);
                rows.add(latencyRow(operation, latencies.length, percentile, share + " (" + p50AndP95(queued) + ")"));
            }
        }
        page.heading("From arrival, with the wait before the span");
        if (rows.size() > 1) {
            page.table("", "llrrrrrl", rows);
        }
        if (!unseenQueue(summary).isEmpty()) {
            page.paragraph("  ", unseenQueue(summary));
        }
    }

    private void slowest() throws IOException {
        Spans spans = summary.analysis().spans();
        page.heading("Slowest requests");
        for (int request : summary.slowest()) {
            RequestExplanation explanation = summary.explanation(request);
            String name =
                    spans.label(request) + "  " + spans.traceId(request) + SpanOutput.flags(explanation.quality());
            page.line(String.format("  %7s  %s", Words.duration(spans.duration(request)), name));
            for (DelayLine delay : explanation.lines()) {
                page.paragraph(String.format("           %7s  ", Words.duration(delay.nanos())), delay.text());
            }
        }
    }

    private void findings(List<Finding> findings) throws IOException {
        page.heading("Findings");
        if (Findings.nothingStandsOut(findings)) {
            page.line("  " + noFindings(summary));
        }
        list(findings, summary.analysis(), page);
    }

    public static String noFindings(Summary summary) {
        double unknown =
                Words.share(summary.all().in(Cause.UNKNOWN), summary.all().nanos());
        return "Nothing stands out"
                + (unknown < 0.02 ? "." : ", but " + Words.percent(unknown) + " of the time is unknown.");
    }

    /** Writes findings as a numbered list. */
    static void list(List<Finding> findings, Analysis analysis, TextPage page) throws IOException {
        int rank = 1;
        for (Finding finding : findings) {
            String title = finding.summary() + " [" + finding.id() + ", " + Words.id(finding.severity()) + "]";
            page.paragraph(String.format("  %d. ", rank++), title);
            page.paragraph("     ", finding.explanation());
            page.paragraph("     What to do: ", finding.advice());
            if (!finding.examples().isEmpty()) {
                Stream<String> traceIds = finding.examples().stream().map(analysis.spans()::traceId);
                page.paragraph("     Examples: ", traceIds.collect(Collectors.joining(" ")));
            }
        }
    }
}

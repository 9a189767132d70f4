package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.DelayLine;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** The summary for a person to read at a glance. */
public final class SummaryText {
    private static final int MOST_OPERATIONS = 30;

    private final Summary summary;
    private final Analysis analysis;
    private final TextPage page;

    SummaryText(Summary summary, Writer out) {
        this.summary = summary;
        this.analysis = summary.analysis();
        this.page = new TextPage(out);
    }

    void write(List<Finding> findings) throws IOException {
        List<Host> hosts = analysis.tracedHosts();
        page.line(headline(summary));
        if (summary.all().flagged() > 0 && !hosts.isEmpty()) {
            page.line("The recording is incomplete for "
                    + Words.count(summary.all().flagged(), "request")
                    + ": see the quality column of 'spanwake spans'.");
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
        return Words.count(summary.all().requests(), "request") + " (" + Words.count(summary.spanCount(), "span")
                + (hosts.isEmpty() ? ") with no kernel data: paths are inferred from the times of spans" : ") on ")
                + hosts.stream().map(Host::name).distinct().collect(Collectors.joining(", "))
                + (summary.cutRequests() == 0
                        ? ""
                        : "; " + Words.number(summary.cutRequests()) + " more lack a start or an end and are left out");
    }

    private void operations() throws IOException {
        List<Operation> shown = summary.operations()
                .subList(0, Math.min(MOST_OPERATIONS, summary.operations().size()));
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("service", "operation", "count", "p50", "p95", "p99", "max", "where the time went"));
        for (Operation operation : shown) {
            List<String> row = new ArrayList<>(List.of(
                    operation.service(),
                    operation.name(),
                    Words.number(operation.all().requests())));
            IntStream.of(50, 95, 99, 100).forEach(percent -> row.add(Words.duration(operation.percentile(percent))));
            row.add(TextPage.shares(operation.all().parts(), operation.all().nanos()));
            rows.add(row);
        }
        page.line("");
        page.table("", "llrrrrrl", rows);
        if (shown.size() < summary.operations().size()) {
            page.line("and " + Words.count(summary.operations().size() - shown.size(), "smaller operation")
                    + ": see --format csv");
        }
        withQueue(shown);
        page.heading("Slow against typical");
        for (Operation operation : shown) {
            page.paragraph("  ", operation.label() + ": " + contrast(operation));
        }
    }

    public static String contrast(Operation operation) {
        if (operation.all().requests() == 1) {
            return "only one request.";
        }
        GroupTotals slow = operation.slow();
        GroupTotals typical = operation.typical();
        long excess = operation.excess(GroupTotals::nanos);
        String growth = slow.parts().keySet().stream()
                .map(part ->
                        Map.entry(part, operation.excess(tally -> tally.parts().getOrDefault(part, 0L))))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .filter(part -> part.getValue() > 0 && part.getValue() >= excess / 10)
                .limit(3)
                .map(part -> part.getKey() + " +" + Words.duration(part.getValue()))
                .collect(Collectors.joining(", "));

        return Words.duration(slow.mean()) + " against " + Words.duration(typical.mean())
                + (growth.isEmpty() ? "." : " (" + growth + ").");
    }

    /** What a reader should know of the wait before spans, which no span shows. Empty if that is nothing. */
    public static String unseenQueue(Summary summary) {
        long unseen = summary.all().requests()
                - summary.operations().stream()
                        .mapToLong(operation -> operation.queuedBefore().length)
                        .sum();
        return unseen == 0
                ? ""
                : "The wait before a request's first span cannot be seen for "
                        + (unseen == summary.all().requests()
                                ? "any request"
                                : Words.number(unseen) + " of "
                                        + Words.count(summary.all().requests(), "request"))
                        + ": it takes the packets of the request and of its response.";
    }

    private void withQueue(List<Operation> shown) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("service", "operation", "count", "p50", "p95", "p99", "max", "of which before the span"));
        for (Operation operation : shown) {
            long[] latencies = operation.latenciesWithQueue();
            if (latencies.length > 0) {
                List<String> row =
                        new ArrayList<>(List.of(operation.service(), operation.name(), Words.number(latencies.length)));
                IntStream.of(50, 95, 99, 100)
                        .forEach(percent -> row.add(Words.duration(Sorted.percentile(latencies, percent))));
                row.add(Words.percent(Words.share(
                                LongStream.of(operation.queuedBefore()).sum(),
                                LongStream.of(latencies).sum()))
                        + " (p50 " + Words.duration(Sorted.percentile(operation.queuedBefore(), 50)) + ", p95 "
                        + Words.duration(Sorted.percentile(operation.queuedBefore(), 95)) + ")");
                rows.add(row);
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
        Spans spans = analysis.spans();

        page.heading("Slowest requests");
        for (int request : summary.slowest()) {
            page.line(String.format(
                    "  %7s  %s  %s%s",
                    Words.duration(spans.duration(request)),
                    spans.label(request),
                    spans.traceId(request),
                    SpanOutput.flags(summary.account(request).quality())));
            for (DelayLine holdUp : summary.account(request).holdUps()) {
                page.paragraph(String.format("           %7s  ", Words.duration(holdUp.nanos())), holdUp.text());
            }
        }
    }

    private void findings(List<Finding> findings) throws IOException {
        page.heading("Findings");
        if (Findings.nothingStandsOut(findings)) {
            page.line("  " + noFindings(summary));
        }
        list(findings, analysis, page);
    }

    public static String noFindings(Summary summary) {
        double unknown =
                Words.share(summary.all().in(Cause.UNKNOWN), summary.all().nanos());
        return "Nothing stands out"
                + (unknown < 0.02 ? "." : ", but " + Words.percent(unknown) + " of the time is unknown.");
    }

    static void list(List<Finding> findings, Analysis analysis, TextPage page) throws IOException {
        int rank = 1;
        for (Finding finding : findings) {
            page.paragraph(
                    String.format("  %d. ", rank++),
                    finding.summary() + " [" + finding.id() + ", " + Words.id(finding.severity()) + "]");
            page.paragraph("     ", finding.explanation());
            page.paragraph("     What to do: ", finding.advice());
            if (!finding.examples().isEmpty()) {
                page.paragraph(
                        "     Examples: ",
                        finding.examples().stream()
                                .map(analysis.spans()::traceId)
                                .collect(Collectors.joining(" ")));
            }
        }
    }
}

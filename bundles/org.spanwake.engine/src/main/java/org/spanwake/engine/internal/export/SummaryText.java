package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.HoldUp;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** The summary for a person to read at a glance. */
final class SummaryText {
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

    static String headline(Summary summary) {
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
            row.add(TextPage.shares(parts(operation.all()), operation.all().nanos()));
            rows.add(row);
        }
        page.line("");
        page.table("", "llrrrrrl", rows);
        if (shown.size() < summary.operations().size()) {
            page.line("and " + Words.count(summary.operations().size() - shown.size(), "smaller operation")
                    + ": see --format csv");
        }
        page.heading("Slow against typical");
        for (Operation operation : shown) {
            page.paragraph("  ", operation.label() + ": " + contrast(operation));
        }
    }

    /** A tally's parts, largest first. Unknown time that is inferred to be some span's goes by that span's name. */
    static Map<String, Long> parts(Tally tally) {
        Map<String, Long> parts = new LinkedHashMap<>(tally.parts());
        tally.culprits(Delay.OWN_TIME).forEach((span, nanos) -> {
            parts.merge(Words.id(State.UNKNOWN), -nanos, Long::sum);
            parts.put("in " + span, nanos);
        });
        return Tally.largestFirst(parts);
    }

    static String contrast(Operation operation) {
        if (operation.all().requests() == 1) {
            return "only one request.";
        }
        Tally slow = operation.slow();
        Tally typical = operation.typical();
        long excess = operation.excess(Tally::nanos);
        String growth = parts(slow).keySet().stream()
                .map(part ->
                        Map.entry(part, operation.excess(tally -> parts(tally).getOrDefault(part, 0L))))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .filter(part -> part.getValue() > 0 && part.getValue() >= excess / 10)
                .limit(3)
                .map(part -> part.getKey() + " +" + Words.duration(part.getValue()))
                .collect(Collectors.joining(", "));
        long[] queued = operation.queuedBefore();
        return Words.duration(slow.each(slow.nanos())) + " against " + Words.duration(typical.each(typical.nanos()))
                + (growth.isEmpty() ? "." : " (" + growth + ").")
                + (queued.length == 0
                        ? ""
                        : " Queued before the span: p50 " + Words.duration(Sorted.percentile(queued, 50)) + ", p95 "
                                + Words.duration(Sorted.percentile(queued, 95)) + ".");
    }

    private void slowest() throws IOException {
        Spans spans = analysis.spans();

        page.heading("Slowest requests");
        for (int request : summary.slowest()) {
            page.line(String.format(
                    "  %7s  %s  %s%s",
                    Words.duration(spans.duration(request)),
                    SpanExport.name(spans, request),
                    spans.traceId(request),
                    SpanExport.flags(summary.account(request).quality())));
            for (HoldUp holdUp : summary.account(request).holdUps()) {
                page.paragraph(String.format("           %7s  ", Words.duration(holdUp.nanos())), holdUp.text());
            }
        }
    }

    private void findings(List<Finding> findings) throws IOException {
        page.heading("Findings");
        if (findings.isEmpty()) {
            page.line("  " + noFindings(summary));
        }
        list(findings, analysis, page);
    }

    static String noFindings(Summary summary) {
        double unknown =
                Words.share(summary.all().in(State.UNKNOWN), summary.all().nanos());
        return "None of the known causes stands out"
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

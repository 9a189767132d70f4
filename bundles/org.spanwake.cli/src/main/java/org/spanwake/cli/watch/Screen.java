package org.spanwake.cli.watch;

import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;
import org.spanwake.cli.record.Shell;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.output.tables.SummaryText;
import org.spanwake.engine.internal.text.Words;

/** Shows the latest window on a terminal, in place of the one before, as {@code top} does. */
public final class Screen implements Display {
    private static final String CLEAR = "\033[H\033[J";
    private static final int MOST_SLOW = 5;
    private static final int MOST_FINDINGS = 4;
    private static final int MOST_MESSAGES = 3;
    private static final int LONGEST_NAME = 32;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    /** A terminal's size, in characters. */
    public record Size(int rows, int columns) {
        private static final Pattern STTY = Pattern.compile("([1-9]\\d{0,3}) ([1-9]\\d{0,3})\n");

        /** The size of this process's terminal, or the usual one if it has none. */
        public static Size ofTerminal() throws IOException {
            Matcher size = STTY.matcher(Shell.run("stty size < /dev/tty").output());
            return size.matches()
                    ? new Size(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
                    : new Size(24, 80);
        }
    }

    private final Writer out;
    private final IOSupplier<Size> terminal;

    // Only text is kept, so that no analysis outlives its window.
    private String headline = "Waiting for the first window. Ctrl-C ends it.";
    private List<String> operations = List.of();
    private List<String> findings = List.of();
    private final Deque<List<String>> slow = new ArrayDeque<>();
    private final Deque<String> messages = new ArrayDeque<>();
    private List<String> warnings = List.of();
    private long skipped;

    public Screen(Writer out, IOSupplier<Size> terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    @Override
    public synchronized void show(WindowReport report) throws IOException {
        Window window = report.window();
        Summary summary = report.summary();
        skipped += report.skipped();
        headline = "Window " + report.number() + ", " + time(window.start()) + " to " + time(window.end()) + ": "
                + Words.count(summary.all().requests(), "request") + ", "
                + Words.number(report.slow().size()) + " slow"
                + (window.overlong().isEmpty()
                        ? ""
                        : ", " + Words.number(window.overlong().size()) + " longer than --overlap")
                + (skipped == 0 ? "" : "; " + Words.count(skipped, "window") + " skipped so far");
        operations = table(window);
        findings = findings(report);
        warnings = window.warnings();
        for (int rank = report.slowest().size() - 1; rank >= 0; rank--) {
            slow.addFirst(request(report, report.slowest().get(rank)));
            if (slow.size() > MOST_SLOW) {
                slow.removeLast();
            }
        }
        if (report.kept() != null) {
            add("kept " + report.kept());
        }
        draw();
    }

    private static String time(long nanos) {
        return TIME.format(Instant.EPOCH.plusNanos(nanos));
    }

    private static List<String> table(Window window) throws IOException {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("operation", "per s", "p50", "p95", "p99", "where the time goes")));
        for (Operation operation : window.summary().operations()) {
            GroupTotals totals = operation.all();
            double rate = window.rate(totals.requests());
            rows.add(List.of(
                    StringUtils.abbreviateMiddle(operation.label(), "...", LONGEST_NAME),
                    String.format(Locale.ROOT, rate < 100 ? "%.1f" : "%,.0f", rate),
                    Words.duration(operation.percentile(50)),
                    Words.duration(operation.percentile(95)),
                    Words.duration(operation.percentile(99)),
                    TextPage.shares(totals.parts(), totals.nanos())));
        }
        StringWriter text = new StringWriter();
        new TextPage(text).table("", "lrrrrl", rows);
        return text.toString().lines().toList();
    }

    private static List<String> findings(WindowReport report) {
        List<String> lines = report.findings().stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .limit(MOST_FINDINGS)
                .map(finding -> (report.newFindings().contains(finding.id()) ? "New: " : "") + finding.summary() + " ["
                        + finding.id() + ", " + Words.id(finding.severity()) + "]")
                .toList();
        return lines.isEmpty() ? List.of(SummaryText.noFindings(report.summary())) : lines;
    }

    /** A line that names a request, and one for what held it up most. */
    private static List<String> request(WindowReport report, int request) {
        Spans spans = report.window().spans();
        String name = String.format(
                "%s  %7s  %s  %s",
                time(spans.end(request)),
                Words.duration(spans.duration(request)),
                spans.traceId(request),
                spans.label(request));
        Stream<String> delay = report.summary().explanation(request).lines().stream()
                .limit(1)
                .map(line -> String.format("%17s  %s", Words.duration(line.nanos()), line.text()));
        return Stream.concat(Stream.of(name), delay).toList();
    }

    @Override
    public synchronized void say(String message) {
        add(message);
        try {
            draw();
        } catch (IOException terminalIsGone) {
            // The next window reports it.
            return;
        }
    }

    private void add(String message) {
        messages.add(time(TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis())) + "  " + message);
        if (messages.size() > MOST_MESSAGES) {
            messages.remove();
        }
    }

    /** The operations get the rows that the other parts leave, and at least a third. */
    private void draw() throws IOException {
        Size size = terminal.get();
        List<String> below = new ArrayList<>();
        section(below, "Findings", wrapped(findings.stream(), size));
        section(
                below,
                "Latest slow requests",
                slow.stream().flatMap(List::stream).toList());
        List<String> notes = new ArrayList<>();
        section(
                notes,
                "Messages",
                wrapped(
                        Stream.concat(
                                warnings.stream().limit(1).map(warning -> "warning: " + warning), messages.stream()),
                        size));
        // The cursor takes the last row.
        int room = size.rows - 1 - Math.min(notes.size(), size.rows / 3);
        List<String> lines = new ArrayList<>(List.of(headline));
        int rowsOfTable = Math.max(3, Math.max(size.rows / 3, room - 2 - below.size()));
        if (operations.size() > 1) {
            boolean fits = operations.size() <= rowsOfTable;
            lines.add("");
            lines.addAll(fits ? operations : operations.subList(0, rowsOfTable - 1));
            lines.addAll(
                    fits
                            ? List.of()
                            : List.of("and " + Words.count(operations.size() - rowsOfTable + 1, "smaller operation")));
        }
        lines.addAll(below);
        String frame = Stream.concat(lines.stream().limit(room), notes.stream())
                .limit(Math.max(1, size.rows - 1))
                .map(line -> StringUtils.left(Words.printable(line), size.columns) + "\n")
                .collect(Collectors.joining());
        out.append(CLEAR).append(frame).flush();
    }

    private static void section(List<String> lines, String heading, List<String> content) {
        if (!content.isEmpty()) {
            lines.addAll(List.of("", heading));
            content.forEach(line -> lines.add("  " + line));
        }
    }

    private static List<String> wrapped(Stream<String> paragraphs, Size size) {
        return paragraphs
                .flatMap(text -> TextPage.wrap("", "  ", Words.printable(text), size.columns - 2).stream())
                .toList();
    }
}

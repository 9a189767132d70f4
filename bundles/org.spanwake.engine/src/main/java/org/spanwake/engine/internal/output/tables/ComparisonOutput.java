package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.compare.Change;
import org.spanwake.engine.internal.analysis.compare.Comparison;
import org.spanwake.engine.internal.analysis.compare.OperationProfile;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.text.Words;

/** Writes the result of {@code spanwake compare}. CSV has a row for each cause of each operation. */
public final class ComparisonOutput {
    private static final int FORMAT_VERSION = 1;
    private static final Table<Change> CHANGE = new Table<Change>()
            .text("cause", Change::cause)
            .integer("before_ns", Change::before)
            .integer("after_ns", Change::after)
            .integer("change_ns", Change::difference)
            .integer("noise_ns", Change::noise)
            .column("significant", Table.Type.BOOLEAN, Change::significant);

    /** A row of the CSV. An operation that could not be compared has one, whose change is null. */
    private record ChangeRow(Comparison.Pair pair, @Nullable Change change) {}

    private ComparisonOutput() {}

    public static void write(Comparison comparison, List<String> failures, Format format, Writer out)
            throws IOException {
        switch (format) {
            case TEXT -> writeText(comparison, new TextPage(out));
            case JSON -> Json.writeDocument(document(comparison, failures), out);
            case CSV -> writeRows(comparison, out);
        }
    }

    private static void writeRows(Comparison comparison, Writer out) throws IOException {
        Stream<ChangeRow> rows = comparison.operations().stream()
                .flatMap(pair -> pair.changes().isEmpty()
                        ? Stream.of(new ChangeRow(pair, null))
                        : pair.changes().stream().map(change -> new ChangeRow(pair, change)));
        new Table<ChangeRow>()
                .text("service", row -> row.pair.service())
                .text("operation", row -> row.pair.operation())
                .text("status", row -> Words.id(row.pair.status()))
                .include(CHANGE, ChangeRow::change)
                .write(rows, Format.CSV, out);
    }

    private static Object document(Comparison comparison, List<String> failures) {

        return Json.object(
                "format_version", FORMAT_VERSION,
                "before", comparison.before().label(),
                "after", comparison.after().label(),
                "operations", SummaryOutput.array(comparison.operations(), ComparisonOutput::operation),
                "failures", failures,
                "warnings", comparison.warnings());
    }

    private static Object operation(Comparison.Pair pair) {
        return Json.object(
                "service", pair.service(),
                "operation", pair.operation(),
                "status", Words.id(pair.status()),
                "before", figures(pair.before()),
                "after", figures(pair.after()),
                "changes", pair.changes().stream().map(CHANGE::toMap).toList());
    }

    private static @Nullable Object figures(@Nullable OperationProfile profile) {
        if (profile == null) {
            return null;
        }
        Map<String, @Nullable Object> figures = Json.object(
                "count", profile.count(), "mean_ns", profile.latency().mean());
        OperationProfile.PERCENTILES.forEach(name -> figures.put(name + "_ns", profile.figure(name)));
        return figures;
    }

    private static void writeText(Comparison comparison, TextPage page) throws IOException {
        page.line("Before: " + comparison.before().label());
        page.line("After:  " + comparison.after().label());
        page.line("");
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("service", "operation", "count", "mean", "p50", "p95", "p99", "verdict"));
        for (Comparison.Pair pair : comparison.operations()) {
            List<String> row = new ArrayList<>(List.of(pair.service(), pair.operation()));
            row.add(beforeAndAfter(pair, profile -> Words.number(profile.count())));
            for (String figure : List.of("mean", "p50", "p95", "p99")) {
                row.add(beforeAndAfter(pair, profile -> Words.duration(profile.figure(figure))));
            }
            row.add(verdict(pair));
            rows.add(row);
        }
        page.table("", "llrrrrrl", rows);
        boolean anyChanged = false;
        for (Comparison.Pair pair : comparison.operations()) {
            List<List<String>> changes = pair.changes().stream()
                    .filter(Change::significant)
                    .map(ComparisonOutput::line)
                    .toList();
            if (!changes.isEmpty()) {
                anyChanged = true;
                page.heading(pair.label() + ", for each request");
                page.table("  ", "llrll", changes);
            }
        }
        if (comparison.operations().stream().allMatch(pair -> pair.changes().isEmpty())) {
            page.heading("Nothing could be compared: no operation has " + Comparison.LEAST_REQUESTS
                    + " requests on both sides.");
        } else if (!anyChanged) {
            page.heading("No cause changed significantly.");
        }
    }

    private static List<String> line(Change change) {
        return List.of(
                change.cause(),
                change.grew() ? "grew by" : "shrank by",
                Words.duration(Math.abs(change.difference())),
                "(" + Words.duration(change.before()) + " -> " + Words.duration(change.after()) + ")",
                "noise " + Words.duration(change.noise()));
    }

    private static String beforeAndAfter(Comparison.Pair pair, Function<OperationProfile, String> figure) {
        return Stream.of(pair.before(), pair.after())
                .map(profile -> profile == null ? "none" : figure.apply(profile))
                .collect(Collectors.joining(" -> "));
    }

    private static String verdict(Comparison.Pair pair) {
        if (pair.changes().isEmpty()) {
            return Words.id(pair.status()).replace('_', ' ');
        }
        Change latency = pair.changes().get(0);
        if (latency.significant()) {
            return latency.grew() ? "slower" : "faster";
        }
        return pair.changes().stream().anyMatch(Change::significant) ? "causes changed" : "no significant change";
    }
}

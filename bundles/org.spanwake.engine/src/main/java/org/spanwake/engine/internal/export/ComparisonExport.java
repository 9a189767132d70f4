package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.compare.Change;
import org.spanwake.engine.internal.compare.Comparison;
import org.spanwake.engine.internal.compare.Profile;
import org.spanwake.engine.internal.text.Words;

/** A comparison in each format. As CSV it is a row for each cause of each operation. */
public final class ComparisonExport {
    private static final int FORMAT_VERSION = 1;
    private static final List<String> CHANGE =
            List.of("cause", "before_ns", "after_ns", "change_ns", "noise_ns", "significant");

    private ComparisonExport() {}

    public static void write(Comparison comparison, List<String> failures, Format format, Writer out)
            throws IOException {
        switch (format) {
            case TEXT -> writeText(comparison, new TextPage(out));
            case JSON ->
                JsonValues.writeDocument(
                        JsonValues.object(
                                "format_version", FORMAT_VERSION,
                                "before", comparison.before().label(),
                                "after", comparison.after().label(),
                                "operations",
                                        comparison.operations().stream()
                                                .map(ComparisonExport::operation)
                                                .toList(),
                                "failures", failures,
                                "warnings", comparison.warnings()),
                        out);
            case CSV -> writeRows(comparison, out);
        }
    }

    private static List<Object> cells(Change change) {
        return List.of(
                change.cause(),
                change.before(),
                change.after(),
                change.difference(),
                change.noise(),
                change.significant());
    }

    private static void writeRows(Comparison comparison, Writer out) throws IOException {
        List<String> columns = Stream.concat(Stream.of("service", "operation", "status"), CHANGE.stream())
                .toList();
        try (Rows rows = Rows.open(Format.CSV, columns, out)) {
            for (Comparison.Pair pair : comparison.operations()) {
                List<List<Object>> changes =
                        pair.changes().stream().map(ComparisonExport::cells).toList();
                for (List<Object> change :
                        changes.isEmpty() ? List.of(Collections.<Object>nCopies(CHANGE.size(), "")) : changes) {
                    rows.row(Stream.concat(
                                    Stream.of(pair.service(), pair.operation(), Words.id(pair.status())),
                                    change.stream())
                            .toList());
                }
            }
        }
    }

    private static Object operation(Comparison.Pair pair) {
        return JsonValues.object(
                "service", pair.service(),
                "operation", pair.operation(),
                "status", Words.id(pair.status()),
                "before", figures(pair.before()),
                "after", figures(pair.after()),
                "changes", pair.changes().stream().map(ComparisonExport::change).toList());
    }

    private static Object change(Change change) {
        Map<String, Object> object = new LinkedHashMap<>();
        Iterator<Object> cells = cells(change).iterator();
        CHANGE.forEach(name -> object.put(name, cells.next()));
        return object;
    }

    private static @Nullable Object figures(@Nullable Profile profile) {
        if (profile == null) {
            return null;
        }
        Map<String, @Nullable Object> figures = JsonValues.object(
                "count", profile.count(), "mean_ns", profile.latency().mean());
        Profile.PERCENTILES.forEach(name -> figures.put(name + "_ns", profile.figure(name)));
        return figures;
    }

    private static void writeText(Comparison comparison, TextPage page) throws IOException {
        page.line("Before: " + comparison.before().label());
        page.line("After:  " + comparison.after().label());
        page.line("");
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("service", "operation", "count", "mean", "p50", "p95", "p99", "verdict"));
        for (Comparison.Pair pair : comparison.operations()) {
            List<String> row = new ArrayList<>(
                    List.of(pair.service(), pair.operation(), both(pair, p -> Words.number(p.count()))));
            Stream.of("mean", "p50", "p95", "p99")
                    .forEach(name -> row.add(both(pair, p -> Words.duration(p.figure(name)))));
            row.add(verdict(pair));
            rows.add(row);
        }
        page.table("", "llrrrrrl", rows);
        boolean any = false;
        for (Comparison.Pair pair : comparison.operations()) {
            List<List<String>> changes = pair.changes().stream()
                    .filter(Change::significant)
                    .map(ComparisonExport::line)
                    .toList();
            if (!changes.isEmpty()) {
                any = true;
                page.heading(pair.label() + ", for each request");
                page.table("  ", "llrll", changes);
            }
        }
        if (!any) {
            boolean compared = comparison.operations().stream()
                    .anyMatch(pair -> !pair.changes().isEmpty());
            page.heading(
                    compared
                            ? "No cause changed significantly."
                            : "Nothing could be compared: no operation has " + Comparison.LEAST_REQUESTS
                                    + " requests on both sides.");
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

    private static String both(Comparison.Pair pair, Function<Profile, String> figure) {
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

package org.spanwake.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.Amounts;

/** Writes the report on all recordings in a fleet's tables: latency by operation and cause, outliers and errors. */
final class FleetReport {
    /** How many operations are listed and searched for outliers. They are those with the most time. */
    private static final int OPERATIONS = 50;

    private static final int LISTED = 10;
    private static final int EXAMPLES = 3;

    private record Operation(String service, String name) {
        static Operation of(Row row) {
            return new Operation(row.getAs("service"), row.getAs("operation"));
        }

        String label() {
            return service + " " + name;
        }
    }

    private record Finding(Operation operation, Outliers.Outlier outlier) {}

    private final SparkSession spark;
    private final TableFolder folder;

    FleetReport(SparkSession spark, TableFolder folder) {
        this.spark = spark;
        this.folder = folder;
    }

    /** Returns whether any recording has been analysed. */
    boolean write(TextPage page) throws IOException {
        Dataset<Row> recordings = folder.read(spark, TableFolder.RECORDINGS);
        Row counts = recordings
                .agg(expr("count(*)"), expr("coalesce(sum(requests), 0)"), expr("count(warnings)"))
                .head();
        page.line(Words.count(counts.getLong(0), "recording") + ", " + Words.count(counts.getLong(1), "request"));
        if (counts.getLong(2) > 0) {
            page.line("Recordings with warnings, which the table 'recordings' has: " + Words.number(counts.getLong(2)));
        }
        if (counts.getLong(1) > 0) {
            // The join leaves out what a killed job had half written.
            Dataset<Row> requests = folder.read(spark, TableFolder.SPANS)
                    .where("is_request")
                    .join(recordings.select("recording_id", "path"), "recording_id");
            writeOutliers(page, requests, writeOperations(page, requests));
        }
        writeErrors(page);
        return counts.getLong(0) > 0;
    }

    private static String column(Cause cause) {
        return cause.key() + "_ns";
    }

    /** Sums as doubles, since a fleet's nanoseconds can overflow a long. */
    private static Stream<Column> sums(int power) {
        return Cause.ALL.stream()
                .map(cause ->
                        expr("sum(power(" + column(cause) + ", " + power + "))").as(column(cause) + power));
    }

    private static double[] sums(Row row, int power) {
        return Cause.ALL.stream()
                .mapToDouble(cause -> row.<Double>getAs(column(cause) + power))
                .toArray();
    }

    private List<Operation> writeOperations(TextPage page, Dataset<Row> requests) throws IOException {
        Stream<Column> figures = Stream.of(
                expr("sum(double(duration_ns)) as time"),
                expr("count(distinct host) as hosts"),
                expr("percentile_approx(duration_ns, array(0.5, 0.95, 0.99)) as percentiles"));
        List<Row> operations = requests.groupBy("service", "operation")
                .agg(
                        expr("count(*) as requests"),
                        Stream.concat(figures, sums(1)).toArray(Column[]::new))
                .orderBy(col("time").desc(), col("service"), col("operation"))
                .takeAsList(OPERATIONS + 1);
        List<Row> listed = operations.stream().limit(OPERATIONS).toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("operation", "requests", "hosts", "p50", "p95", "p99", "where the time went"));
        listed.forEach(operation -> rows.add(cells(operation)));
        page.line("");
        page.table("", "lrrrrrl", rows);
        if (operations.size() > OPERATIONS) {
            page.line("Only the " + OPERATIONS + " operations with the most time are listed and compared.");
        }
        return listed.stream().map(Operation::of).toList();
    }

    private static List<String> cells(Row operation) {
        long requests = operation.<Long>getAs("requests");
        List<String> cells = new ArrayList<>(List.of(
                Operation.of(operation).label(), Words.number(requests), Words.number(operation.<Long>getAs("hosts"))));
        operation.<Long>getList(operation.fieldIndex("percentiles")).forEach(nanos -> cells.add(Words.duration(nanos)));
        Map<String, Long> means = new LinkedHashMap<>();
        double[] sums = sums(operation, 1);
        Cause.ALL.forEach(cause -> means.put(cause.label(), Math.round(sums[cause.ordinal()] / requests)));
        cells.add(TextPage.shares(Amounts.largestFirst(means), Math.round(operation.<Double>getAs("time") / requests)));
        return cells;
    }

    private static Column isOf(Operation operation) {
        return col("service").equalTo(operation.service).and(col("operation").equalTo(operation.name));
    }

    private void writeOutliers(TextPage page, Dataset<Row> requests, List<Operation> operations) throws IOException {
        Map<Operation, List<Outliers.Cell>> cells = new LinkedHashMap<>();
        requests.where(operations.stream()
                        .map(FleetReport::isOf)
                        .reduce(Column::or)
                        .orElseThrow())
                .groupBy("service", "operation", "host", "day")
                .agg(
                        expr("count(*) as requests"),
                        Stream.concat(sums(1), sums(2)).toArray(Column[]::new))
                .collectAsList()
                .forEach(row -> cells.computeIfAbsent(Operation.of(row), unused -> new ArrayList<>())
                        .add(new Outliers.Cell(
                                String.valueOf(row.<String>getAs("host")),
                                row.getAs("day"),
                                row.<Long>getAs("requests"),
                                sums(row, 1),
                                sums(row, 2))));
        List<Finding> findings = operations.stream()
                .flatMap(operation -> Outliers.of(cells.getOrDefault(operation, List.of())).stream()
                        .map(outlier -> new Finding(operation, outlier)))
                .sorted(Comparator.comparingDouble(finding -> -finding.outlier.excess()))
                .toList();
        page.heading(
                findings.isEmpty()
                        ? "No host or day differs from the rest."
                        : "Hosts and days that differ from the rest");
        for (Finding finding : findings.stream().limit(LISTED).toList()) {
            writeFinding(page, requests, finding);
        }
        if (findings.size() > LISTED) {
            page.line("  and " + Words.number(findings.size() - LISTED) + " more, which cost less");
        }
    }

    private static void writeFinding(TextPage page, Dataset<Row> requests, Finding finding) throws IOException {
        Outliers.Outlier outlier = finding.outlier;
        page.paragraph(
                "  ",
                "The " + outlier.column() + " " + outlier.name() + ": " + finding.operation.label() + " has "
                        + Words.duration(Math.round(outlier.mean())) + " of '"
                        + outlier.cause().label() + "' a request, over "
                        + Words.count(outlier.requests(), "request") + ". The median of "
                        + Words.count(outlier.groups(), outlier.column())
                        + " is " + Words.duration(Math.round(outlier.usual())) + ".");
        List<List<String>> examples = requests
                .where(isOf(finding.operation).and(col(outlier.column()).equalTo(outlier.name())))
                .select("trace_id", column(outlier.cause()), "path")
                .orderBy(col(column(outlier.cause())).desc(), col("path"))
                .takeAsList(EXAMPLES)
                .stream()
                .map(row -> List.of(row.getString(0), Words.duration(row.getLong(1)), row.getString(2)))
                .toList();
        page.table("    ", "lrl", examples);
    }

    private void writeErrors(TextPage page) throws IOException {
        Dataset<Row> errors = folder.read(spark, TableFolder.ERRORS);
        long count = errors.count();
        if (count > 0) {
            page.heading(Words.count(count, "recording") + " could not be analysed. The table 'errors' says why.");
            for (Row error : errors.orderBy("path").select("path", "message").takeAsList(LISTED)) {
                page.line("  " + error.getString(0));
                page.paragraph("    ", error.getString(1).lines().findFirst().orElse(""));
            }
        }
    }
}

package org.spanwake.spark;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The entry point under spark-submit. It analyses the recordings that the tables lack, and reports on all of them. */
@Command(
        name = "spark-submit spanwake-spark.jar",
        description = "Analyses a fleet's recordings into Parquet tables, and names the hosts and days that differ.")
public final class FleetJob implements Callable<Integer> {
    /** Spark's default for spark.task.maxFailures. */
    private static final int ATTEMPTS = 4;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "FOLDER",
            description = "The folder of the tables: a new one, or that of an earlier run.")
    private String output = "";

    @Option(
            names = "--retry-errors",
            description = "Try again the recordings that failed, even if they have not changed.")
    private boolean retryErrors;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    @Parameters(
            paramLabel = "PATH",
            description = "Recordings, archives of them, or folders to search for those. Globs are expanded. With"
                    + " none, only report.")
    private List<String> inputs = List.of();

    private final PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);

    public static void main(String[] arguments) {
        int status = new CommandLine(new FleetJob()).setExpandAtFiles(false).execute(arguments);
        // YARN takes any call of exit for a failure.
        if (status != 0) {
            System.exit(status);
        }
    }

    @Override
    public Integer call() {
        try (SparkSession spark = SparkSession.builder().appName("Spanwake").getOrCreate()) {
            return run(spark);
        } catch (IOException e) {
            return fail(InputException.describe(e));
        } catch (IllegalArgumentException badPath) {
            return fail(badPath.getMessage() + ". Check the paths.");
        }
    }

    private int run(SparkSession spark) throws IOException {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        Configuration hadoop = context.hadoopConfiguration();
        TableFolder folder = new TableFolder(new Path(output), hadoop);
        List<RecordingPath> found = new RecordingFinder(hadoop, folder.path()).find(inputs);
        folder.open(!inputs.isEmpty());
        Map<String, String> done = folder.fingerprints(spark, !retryErrors);
        List<RecordingPath> fresh = found.stream()
                .filter(one -> !one.fingerprint().equals(done.get(one.id())))
                .toList();
        err.println("spanwake: " + Words.count(found.size(), "recording") + " found, " + Words.number(fresh.size())
                + " to analyse");
        if (!fresh.isEmpty()) {
            int attempts = context.getConf().getInt("spark.task.maxFailures", ATTEMPTS);
            RecordingTask task =
                    new RecordingTask(folder.path().toString(), new SerializableConfiguration(hadoop), attempts);
            try {
                analyze(context, fresh, task);
            } catch (SparkException e) {
                String cause =
                        String.valueOf(e.getMessage()).lines().findFirst().orElse("");
                return fail(output + ": the job failed. Run it again to do the rest. " + cause);
            }
            folder.deleteUnfinished();
        }
        StringWriter report = new StringWriter();
        boolean any = new FleetReport(spark, folder).write(new TextPage(report));
        folder.writeReport(report.toString());
        PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        out.print(report);
        out.flush();
        return any ? 0 : 1;
    }

    /** Scala does not declare the exception. */
    private static void analyze(JavaSparkContext context, List<RecordingPath> recordings, RecordingTask task)
            throws SparkException {
        context.parallelize(recordings, recordings.size()).foreach(task);
    }

    private int fail(String message) {
        ("spanwake: " + message).lines().forEach(line -> err.println(Words.printable(line)));
        return 1;
    }
}

package org.spanwake.engine.internal.analysis.compare;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.source.spanfile.SpanFile;

/** Reads what {@code spanwake summary --format json} wrote, in this release or an earlier one. */
public final class SavedSummary {
    /** Raised when a property changes its meaning, which adding one does not. */
    public static final int FORMAT_VERSION = 1;

    private static final String REMEDY = ". Save it again with 'spanwake summary --format json'.";

    /** Recognises the start of a summary. There are two keys, because a tool may have sorted them. */
    private static final Pattern SUMMARY_KEY = Pattern.compile("[{,]\\s*\"(format_version|cut_requests)\"\\s*:\\s*\\d");

    private SavedSummary() {}

    /** Reads a saved summary, or returns nothing if the path is something else, such as a recording. */
    public static Optional<ComparedRun> read(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            return Optional.empty();
        }
        try (InputStream in = new SpanFile(path, path.toString(), true).open()) {
            String head = SpanFile.headText(SpanFile.head(in));
            boolean summary = SUMMARY_KEY.matcher(head).find();
            return summary && !head.contains("ustar") && !head.contains("\"traceId\"")
                    ? Optional.of(readRun(path, JsonRecord.read(in)))
                    : Optional.empty();
        } catch (StreamConstraintsException e) {
            throw new InputException(path + ": " + Json.limitOf(e) + REMEDY);
        } catch (LimitException e) {
            throw new InputException(path + ": " + e.getMessage() + ".");
        } catch (JsonProcessingException | EOFException | ZipException e) {
            throw new InputException(path + ": the file is cut off or damaged" + REMEDY);
        } catch (BadRecordException e) {
            throw new InputException(path + ": this is no sound summary: " + e.getMessage() + REMEDY);
        }
    }

    private static ComparedRun readRun(Path path, JsonRecord summary) throws InputException {
        long version = summary.integer("format_version");
        if (version != FORMAT_VERSION) {
            throw new InputException(path + ": the summary has format_version " + version + ", and this release reads "
                    + FORMAT_VERSION + ". Use the release that wrote it, or a newer one.");
        } else if (!summary.has("operations") || !summary.has("requests")) {
            throw new InputException(path + ": this is no summary" + REMEDY);
        }
        List<OperationProfile> operations = summary.objects("operations").stream()
                .map(SavedSummary::profile)
                .toList();
        List<String> warnings = new ArrayList<>();
        if (summary.value("warnings") instanceof List<?> saved) {
            saved.forEach(warning -> warnings.add(warning.toString()));
        }
        if (operations.stream().anyMatch(OperationProfile::estimated)) {
            warnings.add(
                    "the summary is from an earlier release, so its noise is estimated and waits are not compared");
        } else if (!operations.stream().allMatch(OperationProfile::typed)) {
            warnings.add("the summary is from an earlier release, so only states and waits are compared");
        }
        return new ComparedRun(path.toString(), operations, warnings);
    }

    private static OperationProfile profile(JsonRecord operation) {
        Map<String, Long> percentiles = new HashMap<>();
        OperationProfile.PERCENTILES.forEach(name -> percentiles.put(name, operation.integer(name + "_ns")));
        boolean estimated = !operation.has("causes");
        Map<String, MeanAndDeviation> causes = new TreeMap<>();
        JsonRecord stated = operation.object("causes");
        stated.keys().forEach(cause -> causes.put(cause, meanAndDeviation(stated.object(cause))));
        for (String cause : estimated ? OperationProfile.BASIC_CAUSES : List.<String>of()) {
            if (operation.integer(cause + "_ns") > 0) {
                causes.put(cause, estimate(operation, cause + "_ns"));
            }
        }
        String service = operation.text("service");
        String name = operation.text("operation");
        long count = operation.integer("count");
        MeanAndDeviation latency =
                estimated ? estimate(operation, "total_ns") : meanAndDeviation(operation.object("latency"));
        boolean typed = operation.has(Cause.CPU.key() + "_ns");
        return new OperationProfile(service, name, count, percentiles, latency, causes, estimated, typed);
    }

    private static MeanAndDeviation meanAndDeviation(JsonRecord json) {
        return new MeanAndDeviation(json.integer("mean_ns"), json.integer("deviation_ns"));
    }

    /**
     * Estimates a deviation for a summary that states only the sums of the slow requests and of all. The variance
     * between the slow and the rest is known. Within each group it is taken to be as in an exponential distribution, up
     * to what the slowest request allows.
     */
    private static MeanAndDeviation estimate(JsonRecord operation, String key) {
        double count = Math.max(1, operation.integer("count"));
        double sum = operation.integer(key);
        double slowCount = Math.max(1, operation.object("slow").integer("count"));
        double slowSum = operation.object("slow").integer(key);
        double restSum = sum - slowSum;
        double slowSquares = Math.min(2 * slowSum / slowCount, operation.integer("max_ns")) * slowSum;
        double restSquares =
                Math.min(2 * restSum / Math.max(1, count - slowCount), operation.integer("p95_ns")) * restSum;
        return MeanAndDeviation.of(count, sum, slowSquares + restSquares);
    }
}

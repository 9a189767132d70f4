package org.spanwake.engine.internal.source.folders;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.source.spanfile.SpanFile;

/** Recognises files that a user may take for input, but that Spanwake does not read, so that it can say so. */
final class Lookalikes {
    private static final Pattern ARCHIVE_NAME =
            Pattern.compile("(?i).*\\.(zip|7z|rar|tar|t[gx]z|tbz2?|tzst|z\\d\\d)(\\.\\w+){0,2}");

    private static final Pattern SPAN_FILE_NAME =
            Pattern.compile("(?i).*\\.(otlp|thrift)|.*(span|trace|otlp|jaeger|zipkin).*\\.(pb|binpb|bin|parquet|avro)"
                    + "|(spans?|traces?)\\.(nd)?jsonl?");

    /** Text about spans has a word of each group. Spanwake's own results, which say duration_ns, do not count. */
    private static final List<Pattern> SPAN_WORDS = Stream.of(
                    "trace[ _.-]?id", "span[ _.-]?id|parent[ _.-]?(span|id)", "duration(?!_ns)|start[ _]?time")
            .map(Pattern::compile)
            .toList();

    /** How much of a file's start is searched for those words. */
    private static final int SEARCHED_CHARS = 1 << 16;

    /** How the recordings of other tools begin. */
    private static final Map<String, String> OTHER_TOOLS = Map.of("PERFILE2", "perf", "# tracer: ", "ftrace");

    private Lookalikes() {}

    /** Why a file with these first bytes is not read, if it looks like input. */
    static Optional<Skip> of(Path file, byte[] head) {
        String name = String.valueOf(file.getFileName());
        String start = new String(head, 0, Math.min(head.length, 16), StandardCharsets.ISO_8859_1);
        for (Map.Entry<String, String> tool : OTHER_TOOLS.entrySet()) {
            if (start.startsWith(tool.getKey())) {
                return Skip.of(
                        Counter.IGNORED_FILES, "it is a recording of " + tool.getValue() + ", which is not read");
            }
        }
        if (hasSpanWords(SpanFile.headText(Arrays.copyOf(head, Math.min(head.length, SEARCHED_CHARS))))
                || SPAN_FILE_NAME.matcher(name).matches()) {
            String reason =
                    head.length == 0 ? "it is empty" : "it seems to be about spans, but is not " + SpanFile.FORMATS;
            return Skip.of(Counter.IGNORED_SPAN_FILES, reason);
        } else if (start.startsWith("Rar!") || (ARCHIVE_NAME.matcher(name).matches() && !isChecksum(head))) {
            return Skip.of(
                    Counter.SKIPPED_INPUTS,
                    "it cannot be unpacked, as it is no tar, zip or 7z archive. Copy it again, or unpack it yourself");
        }
        return Optional.empty();
    }

    private static boolean hasSpanWords(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        return !lower.contains("<title>spanwake")
                && SPAN_WORDS.stream().allMatch(words -> words.matcher(lower).find());
    }

    /** Whether a file such as {@code incident.tar.gz.sha256} only holds an archive's checksum or signature. */
    private static boolean isChecksum(byte[] head) {
        return new String(head, 0, Math.min(head.length, 32), StandardCharsets.ISO_8859_1)
                .matches("(?s)\\p{XDigit}{32}|-----BEGIN .*");
    }

    /** The counter to raise for a file that is left out, and the reason as a clause. */
    record Skip(Counter counter, String reason) {
        static Optional<Skip> of(Counter counter, String reason) {
            return Optional.of(new Skip(counter, reason));
        }
    }
}

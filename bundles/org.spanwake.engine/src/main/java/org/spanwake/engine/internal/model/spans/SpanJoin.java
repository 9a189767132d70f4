package org.spanwake.engine.internal.model.spans;

import static java.util.Objects.requireNonNullElse;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.text.Words;

/** The outcome of joining span files to a recording. It does not change once the analysis is built. */
public final class SpanJoin {
    /** For an analysis with no span file and no server. */
    public static final SpanJoin NONE = new SpanJoin(Spans.NONE, List.of());

    /** The added spans whose starts may have been cut to a millisecond, as OpenTelemetry for JavaScript does. */
    public final BitSet startsInWholeMillis = new BitSet();

    /** How many spans the files held, once the records of each were merged. */
    public long read;

    /** How many of those are also named by sync events. */
    public long joined;

    /** How many were added with no kernel data. */
    public long inferred;

    /** Whether the recording had no spans of its own. */
    public boolean alone;

    private final int untracedHost;
    private final List<String> sources;
    private final Map<Integer, SpanDetails> details = new HashMap<>();

    /** The details, if this was loaded from an index. */
    private @Nullable StoredDetails stored;

    /** By span; it ends with the last span that has one. */
    private LongColumn skews = new LongColumn();

    public SpanJoin(int untracedHost, List<String> sources) {
        this.untracedHost = untracedHost;
        this.sources = sources;
    }

    public void save(Row row) {
        row.put("untraced_host", untracedHost).putTexts("source", sources).put("alone", alone);
        row.put("read", read).put("joined", joined).put("inferred", inferred);
        row.put("skew", skews).put("whole_millis", LongColumn.of(startsInWholeMillis.toLongArray()));
        StoredDetails.save(details, row.nested("details"));
    }

    /** Loads what {@link #save} wrote. The function gives each source the name that it has now. */
    public static SpanJoin load(Row row, UnaryOperator<String> rename) {
        SpanJoin join = new SpanJoin(
                row.integer("untraced_host"),
                row.texts("source").stream().map(rename).toList());
        join.alone = row.flag("alone");
        join.read = row.number("read");
        join.joined = row.number("joined");
        join.inferred = row.number("inferred");
        join.skews = row.longs("skew");
        join.startsInWholeMillis.or(
                BitSet.valueOf(row.longs("whole_millis").stream().toArray()));
        join.stored = new StoredDetails(row.nested("details"));
        return join;
    }

    /** For a span whose times are left as written, what to add to put them on its parent's clock; else 0. */
    public long skew(int span) {
        return span < skews.size() ? skews.get(span) : 0;
    }

    public void setSkew(int span, long skew) {
        while (skews.size() <= span) {
            skews.add(0);
        }
        skews.set(span, skew);
    }

    public void setDetails(int span, SpanDetails ofFile) {
        details.put(span, ofFile);
    }

    /** What a file says of a span, or null if it is in none. */
    public @Nullable SpanDetails inFile(int span) {
        return stored == null ? details.get(span) : stored.get(span);
    }

    /** The spans that are in a file, in no order. */
    public IntStream spansInFiles() {
        return stored == null ? details.keySet().stream().mapToInt(Integer::intValue) : stored.spans();
    }

    /** The files and the server that spans were sought in. */
    public List<String> sources() {
        return sources;
    }

    /** Whether a host is the placeholder that holds the spans which are known only from files. */
    public boolean isUntraced(int hostIndex) {
        return hostIndex == untracedHost;
    }

    /** The outcome in a sentence. The counters say why spans were left out. */
    public String describe() {
        long leftOut = read - joined - inferred;
        String spans = Words.count(read, "span") + " in "
                + (sources.size() > 2 ? Words.count(sources.size(), "source") : String.join(" and ", sources));
        if (alone) {
            return "Read " + spans + ". There are no sync events to join, so all paths are inferred.";
        }
        return "Of " + spans + ", " + Words.number(joined) + " joined sync events"
                + (inferred == 0 ? "" : "; " + Words.number(inferred) + " have none, so their paths are inferred")
                + (leftOut == 0 ? "" : "; " + Words.number(leftOut) + " are left out") + ".";
    }

    /** What a file says of a span; for one that is in no file, the logs of its sync events. */
    public SpanDetails details(Spans spans, int span) {
        SpanDetails known = inFile(span);
        List<Spans.Log> logs = spans.logs(span);
        if (known != null || logs.isEmpty()) {
            return requireNonNullElse(known, SpanDetails.NONE);
        }
        List<Note> notes = logs.stream()
                .map(log -> new Note(log.time(), log.text(), List.of()))
                .toList();
        String error = logs.stream().anyMatch(Spans.Log::isError) ? "" : null;
        return new SpanDetails(Kind.UNSPECIFIED, List.of(), List.of(), notes, List.of(), error, false);
    }
}

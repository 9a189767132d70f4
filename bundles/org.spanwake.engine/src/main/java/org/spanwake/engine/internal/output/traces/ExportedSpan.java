package org.spanwake.engine.internal.output.traces;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.BitMixer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** A span to export, independent of the format. {@code parent} is zero if it has none. */
public record ExportedSpan(
        TraceId trace,
        long id,
        long parent,
        String service,
        String operation,
        long start,
        long end,
        SpanDetails details) {
    private static final String KERNEL_SERVICE = "kernel";

    /** What an added span holds besides its name and times. */
    public record Content(List<Tag> tags, List<Note> logs, List<Reference> links) {}

    /**
     * Makes an extra span, of the service {@code kernel}, below a recorded one. Its id is derived from its parent, name
     * and start, so it is the same in every export. A tag marks it, so that it is left out if the export is read back
     * with the recording.
     */
    public static ExportedSpan added(
            Analysis analysis, int parent, String operation, long start, long end, Content content) {
        Spans spans = analysis.spans();
        List<Tag> tags = new ArrayList<>(content.tags());
        tags.add(new Tag(SpanDetails.ADDED, true));
        List<Tag> host = hostOf(analysis, parent);
        SpanDetails details =
                new SpanDetails(SpanDetails.Kind.INTERNAL, tags, host, content.logs, content.links, null, false);
        long parentId = spans.id(parent);
        long id = BitMixer.mix64(BitMixer.mix64(parentId + operation.hashCode()) + start) | 1;
        return new ExportedSpan(spans.trace(parent), id, parentId, KERNEL_SERVICE, operation, start, end, details);
    }

    /** The resource tags that name a span's host. There are none for an untraced host. */
    static List<Tag> hostOf(Analysis analysis, int span) {
        int host = analysis.spans().host(span);
        if (analysis.join().isUntraced(host)) {
            return List.of();
        }
        return List.of(new Tag("host.name", analysis.graph().hosts().get(host).name()));
    }

    /** Makes a tag whose key has our prefix. */
    public static Tag tag(String key, Object value) {
        return new Tag(SpanDetails.OWN_PREFIX + key, value);
    }

    /** Makes a {@link #tag} of each key and value, which are given in turn. Null and empty values are left out. */
    static List<Tag> tags(@Nullable Object... keysAndValues) {
        List<Tag> tags = new ArrayList<>();
        Json.present(keysAndValues).forEach((key, value) -> tags.add(tag(key, requireNonNull(value))));
        return tags;
    }

    static String hex(long id) {
        return HexFormat.of().toHexDigits(id);
    }

    /** Its service and resource tags, as a key by which spans are grouped into processes. */
    Map.Entry<String, List<Tag>> process() {
        return Map.entry(service, details.resource());
    }
}

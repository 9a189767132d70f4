package org.spanwake.engine.internal.output.traces;

import com.carrotsearch.hppc.BitMixer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** A span on its way out, in no format yet. A parent of zero is none. */
public record ExportedSpan(
        TraceId trace,
        long id,
        long parent,
        String service,
        String operation,
        long start,
        long end,
        SpanDetails details) {
    public static final String KERNEL = "kernel";

    /** What an added span holds besides its name and times. */
    public record Content(List<Tag> tags, List<Note> logs, List<Reference> links) {}

    /**
     * A span of the service {@code kernel}. Its id follows from its parent, name and start, so it is the same in every
     * export, and its tags mark it so that it is not joined to the recording again.
     */
    public static ExportedSpan added(
            Analysis analysis, int parent, String operation, long start, long end, Content content) {
        Spans spans = analysis.spans();
        List<Tag> tags = new ArrayList<>(content.tags());
        tags.add(new Tag(SpanDetails.ADDED, true));
        return new ExportedSpan(
                spans.trace(parent),
                BitMixer.mix64(BitMixer.mix64(spans.id(parent) + operation.hashCode()) + start) | 1,
                spans.id(parent),
                KERNEL,
                operation,
                start,
                end,
                new SpanDetails(
                        SpanDetails.Kind.INTERNAL,
                        tags,
                        hostOf(analysis, parent),
                        content.logs(),
                        content.links(),
                        null,
                        false));
    }

    static List<Tag> hostOf(Analysis analysis, int span) {
        int host = analysis.spans().host(span);
        return analysis.join().isUntraced(host)
                ? List.of()
                : List.of(
                        new Tag("host.name", analysis.graph().hosts().get(host).name()));
    }

    /** A tag with one of our own keys. */
    public static Tag tag(String key, Object value) {
        return new Tag(SpanDetails.OWN_PREFIX + key, value);
    }

    static String hex(long id) {
        return HexFormat.of().toHexDigits(id);
    }

    /** Its service and the tags of its process, as a key. */
    Map.Entry<String, List<Tag>> process() {
        return Map.entry(service, details.resource());
    }
}

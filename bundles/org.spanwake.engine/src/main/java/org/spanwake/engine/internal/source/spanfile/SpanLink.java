package org.spanwake.engine.internal.source.spanfile;

import java.util.List;
import java.util.function.Predicate;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.TraceId;

/**
 * A reference from a span to another, as a file states it.
 *
 * @param type OpenTracing's {@code child_of} or {@code follows_from} in either case, or empty
 */
record SpanLink(TraceId trace, long span, String type) {
    /** Makes a link of OTLP, whose attributes may state its type. */
    static SpanLink of(Reference target, List<Tag> attributes) {
        String type = attributes.stream()
                .filter(tag -> tag.key().equals(SpanDetails.REFERENCE_TYPE))
                .map(tag -> tag.value().toString())
                .findFirst()
                .orElse("");
        return new SpanLink(target.trace(), target.span(), type);
    }

    boolean isFollowsFrom() {
        return type.equalsIgnoreCase(SpanDetails.FOLLOWS_FROM);
    }

    /**
     * Sets a span's links, once its parent and its tags are set. Links to the parent only say whether the parent
     * waited, and it did unless they all follow from it. Our first OTLP export wrote such a link without a type.
     */
    static void setAll(FileSpan span, List<SpanLink> links) {
        Predicate<SpanLink> toParent = link -> link.span == span.parentId && link.trace.low() == span.trace.low();
        span.follows = links.stream().anyMatch(toParent)
                && links.stream()
                        .filter(toParent)
                        .allMatch(link -> link.isFollowsFrom() || (link.type.isEmpty() && span.wasExported()));
        span.links = links.stream()
                .filter(link -> !toParent.test(link) && link.span != 0)
                .map(link -> new Reference(link.trace, link.span))
                .toList();
    }
}

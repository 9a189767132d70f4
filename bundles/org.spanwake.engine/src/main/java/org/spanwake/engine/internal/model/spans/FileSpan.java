package org.spanwake.engine.internal.model.spans;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.text.Words;

/** A span from a span file. A reader fills it in; later the records of one span are merged and its parent is found. */
public final class FileSpan {
    public static final long NO_TIME = Long.MIN_VALUE;

    private static final Set<String> HOST_KEYS = Set.of("host.name", "hostname", "ip", "k8s.pod.name");

    public TraceId trace;
    public final long id;
    public long parentId;
    public String service = "";
    public String operation = "";
    public long start = NO_TIME;
    public long duration = NO_TIME;
    public Kind kind = Kind.UNSPECIFIED;
    public List<Tag> tags = List.of();
    public List<Tag> resource = List.of();
    public List<Note> logs = List.of();
    public List<Reference> links = List.of();

    public @Nullable String error;

    public boolean follows;

    /** Jaeger's id for its process, which is looked up once the trace's table of processes has been read. */
    public String processId = "";

    /** Whether it is from Zipkin, where a server's span may have the id of its client's span. */
    public boolean mayShare;

    /** Whether the record says that it has its client's id. */
    public boolean shared;

    /** Whether its start is a guess. */
    public boolean undated;

    public @Nullable FileSpan parent;

    public FileSpan(TraceId trace, long id) {
        this.trace = trace;
        this.id = id;
    }

    public long end() {
        return start + Math.max(0, duration);
    }

    /** Sets the tags of its process. The tag {@code service.name} goes to {@link #service} instead. */
    public void setResource(List<Tag> all) {
        List<Tag> rest = new ArrayList<>();
        for (Tag tag : all) {
            if (tag.key().equals("service.name")) {
                service = tag.value().toString();
            } else {
                rest.add(tag);
            }
        }
        resource = rest;
    }

    public boolean isAddedByExport() {
        return tags.stream().anyMatch(tag -> tag.key().equals(SpanDetails.ADDED));
    }

    /** Whether two spans can be taken to have one clock, because their services and host tags are equal. */
    public boolean sharesClockWith(FileSpan other) {
        return service.equals(other.service) && hostTags().equals(other.hostTags());
    }

    private List<Tag> hostTags() {
        return resource.stream().filter(tag -> HOST_KEYS.contains(tag.key())).toList();
    }

    /** Whether another record with the same ids is of this very span, and not of the other end of its call. */
    public boolean isSameSpanAs(FileSpan other) {
        if (kind != other.kind && kind != Kind.UNSPECIFIED && other.kind != Kind.UNSPECIFIED) {
            return false;
        } else if (!mayShare || !other.mayShare) {
            return true;
        }
        boolean dated = start != NO_TIME && other.start != NO_TIME;
        if (dated && (shared != other.shared || (shared && start != other.start))) {
            // One message can be received several times under its sender's id.
            return false;
        }
        return service.isEmpty() || other.service.isEmpty() ? shared == other.shared : service.equals(other.service);
    }

    /** Merges in another record of the same span, by taking from it whatever this one lacks. */
    public void absorb(FileSpan other) {
        parentId = parentId == 0 ? other.parentId : parentId;
        service = service.isEmpty() ? other.service : service;
        operation = operation.isEmpty() ? other.operation : operation;
        start = start == NO_TIME ? other.start : start;
        duration = duration == NO_TIME ? other.duration : duration;
        kind = kind == Kind.UNSPECIFIED ? other.kind : kind;
        error = error == null ? other.error : error;
        follows |= other.follows;
        shared |= other.shared;
        tags = union(tags, other.tags, Tag::key);
        resource = union(resource, other.resource, Tag::key);
        logs = union(logs, other.logs, log -> List.of(log.time() / 1000, log.name()));
        links = union(links, other.links, link -> link);
    }

    private static <T> List<T> union(List<T> first, List<T> second, Function<T, Object> key) {
        Set<Object> known = first.stream().map(key).collect(Collectors.toSet());
        return Stream.concat(first.stream(), second.stream().filter(item -> !known.contains(key.apply(item))))
                .toList();
    }

    /**
     * Whether an earlier export gave the span a flag. No format can leave a start or an end open, so an export records
     * that in the tag {@code quality}.
     */
    public boolean wasExportedAs(SpanFlag flag) {
        return tags.stream()
                .anyMatch(tag -> tag.key().equals(SpanDetails.OWN_PREFIX + "quality")
                        && tag.value().toString().contains(Words.id(flag)));
    }
}

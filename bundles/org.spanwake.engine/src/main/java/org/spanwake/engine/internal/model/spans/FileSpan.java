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

    /** The tags that name a host, from the surest. Of those that two processes have, the first decides. */
    private static final List<Set<String>> HOST_KEYS = List.of(
            Set.of("k8s.node.name"),
            Set.of("host.id"),
            Set.of("host.name", "hostname"),
            Set.of("k8s.pod.name"),
            Set.of("ip"));

    /** What any host may call itself. */
    private static final Set<String> NO_HOST =
            Set.of("", "localhost", "localhost.localdomain", "127.0.0.1", "::1", "0.0.0.0", "0", "2130706433");

    /** The tags that tell the replicas of a service apart. */
    private static final Set<String> REPLICA_KEYS =
            Set.of("service.instance.id", "client-uuid", "container.id", "k8s.pod.uid");

    /** The formats keep times to a microsecond or better. */
    private static final long ROUNDING_NANOS = 1000;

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

    /** Notes that its start is not known. It is given no length, at its end if that is not {@link #NO_TIME}. */
    public void setOnlyEnd(long end) {
        start = end;
        duration = end == NO_TIME ? NO_TIME : 0;
        undated = end != NO_TIME;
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

    /** Whether it has tags from one of our exports. */
    public boolean wasExported() {
        return tags.stream().anyMatch(tag -> tag.key().startsWith(SpanDetails.OWN_PREFIX));
    }

    /** Whether two spans have one clock. They do on one host or, if no host is named, in one replica of a service. */
    public boolean sharesClockWith(FileSpan other) {
        if (resource.equals(other.resource) && service.equals(other.service)) {
            return true;
        }
        for (Set<String> keys : HOST_KEYS) {
            String host = host(keys);
            if (!host.isEmpty() && !other.host(keys).isEmpty()) {
                return host.equalsIgnoreCase(other.host(keys));
            }
        }
        return service.equals(other.service) && replicaTags().equals(other.replicaTags());
    }

    private String host(Set<String> keys) {
        return resource.stream()
                .filter(tag -> keys.contains(tag.key()))
                .map(tag -> tag.value().toString())
                .filter(name -> !NO_HOST.contains(name))
                .findFirst()
                .orElse("");
    }

    private Set<Tag> replicaTags() {
        return resource.stream().filter(tag -> REPLICA_KEYS.contains(tag.key())).collect(Collectors.toSet());
    }

    /**
     * Whether another record with the same ids is of this very span, and not of the other end of its call or of a later
     * use of the ids.
     */
    public boolean isSameSpanAs(FileSpan other) {
        if ((kind != other.kind && kind != Kind.UNSPECIFIED && other.kind != Kind.UNSPECIFIED) || reusesIdsOf(other)) {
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

    /** Records at separate times are two spans, unless they differ in nothing else, as after a correction of skew. */
    private boolean reusesIdsOf(FileSpan other) {
        return isWhole()
                && other.isWhole()
                && (end() <= other.start || other.end() <= start)
                && Math.abs(start - other.start) >= ROUNDING_NANOS
                && (!operation.equalsIgnoreCase(other.operation)
                        || Math.abs(duration - other.duration) > ROUNDING_NANOS);
    }

    public boolean isWhole() {
        return start != NO_TIME && !undated && duration != NO_TIME;
    }

    /** Merges in another record of the same span, by taking from it whatever this one lacks. */
    public void absorb(FileSpan other) {
        parentId = parentId == 0 ? other.parentId : parentId;
        service = service.isEmpty() ? other.service : service;
        operation = operation.isEmpty() ? other.operation : operation;
        if (undated && other.isWhole()) {
            setOnlyEnd(NO_TIME);
        }
        if (!other.undated) {
            start = start == NO_TIME ? other.start : start;
            duration = duration == NO_TIME ? other.duration : duration;
        }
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

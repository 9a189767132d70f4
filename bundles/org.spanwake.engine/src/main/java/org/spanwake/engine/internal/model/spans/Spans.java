package org.spanwake.engine.internal.model.spans;

import com.carrotsearch.hppc.LongHashSet;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.NamedColumns;
import org.spanwake.engine.internal.store.Row;

/** Holds every span of a recording, in columns. A span is identified by its index. */
public final class Spans extends NamedColumns {
    public static final int NONE = -1;
    /** The operation of a span whose events do not name it. */
    public static final String UNNAMED = "(unnamed)";

    /** A line that a span logged. OpenTracing names an error by the event {@code error}. */
    public record Log(long time, String text) {
        public boolean isError() {
            return text.regionMatches(true, 0, "error", 0, 5);
        }
    }

    private static final int CUT = SpanFlag.NO_START.bit() | SpanFlag.NO_END.bit();
    private static final HexFormat HEX = HexFormat.of();

    private final LongColumn starts = longs("start");
    private final LongColumn ends = longs("end");
    private final LongColumn parentIds = longs("parent_id");
    private final IntColumn threads = ints("thread");
    private final IntColumn operations = ints("operation");
    private final IntColumn services = ints("service");
    private final Interner<String> names = new Interner<>();
    private final int unnamed = names.id(UNNAMED);
    private final LongColumn traceHighs = longs("trace_high");
    private final LongColumn traceLows = longs("trace_low");
    private final LongColumn ids = longs("id");
    private final IntColumn hosts = ints("host");
    private final IntColumn flags = ints("flags");
    /** For each span, the open span that had its parent's id when it began. This usually saves a search. */
    private final IntColumn likelyParents = new IntColumn();

    private @Nullable SpanIndex index;
    private final SpanLogs logs;

    /** Loads the spans of an index, or starts with none for null. */
    public Spans(@Nullable Row stored) {
        super(stored);
        logs = new SpanLogs(stored == null ? null : stored.nested("log"));
        if (stored != null) {
            stored.texts("name").forEach(names::id);
        }
    }

    @Override
    public void save(Row row) {
        super.save(row);
        row.putTexts("name", names.values());
        logs.save(row.nested("log"));
    }

    /** Adds a span that starts and ends at an event. Only the trackers change spans. */
    public int add(int host, SpanEvent event, int thread) {
        int span = size();
        traceHighs.add(event.traceHigh);
        traceLows.add(event.traceLow);
        ids.add(event.spanId);
        parentIds.add(event.parentId);
        starts.add(event.time);
        ends.add(event.time);
        hosts.add(host);
        threads.add(thread);
        operations.add(event.operation.isEmpty() ? unnamed : names.id(event.operation));
        services.add(event.service.isEmpty() ? unnamed : names.id(event.service));
        flags.add(0);
        likelyParents.add(
                event.parentId == 0 ? NONE : index().findOpen(event.traceHigh, event.traceLow, event.parentId));
        return span;
    }

    public SpanIndex index() {
        if (index == null) {
            index = new SpanIndex(this);
        }
        return index;
    }

    /** Frees the memory of the index by id. Call it once all sync events have been read. */
    void dropIndex() {
        index = null;
    }

    /** The newest span with these ids, or {@link #NONE}. */
    public int find(long traceHigh, long traceLow, long id) {
        return index().find(traceHigh, traceLow, id);
    }

    int findParent(int span) {
        int likely = likelyParents.get(span);
        long id = parentIds.get(span);
        if (id == 0) {
            return NONE;
        }
        return likely != NONE && id(likely) == id ? likely : find(traceHigh(span), traceLow(span), id);
    }

    boolean is(int span, long traceHigh, long traceLow, long id) {
        return id(span) == id && isInTrace(span, traceHigh, traceLow);
    }

    long traceHigh(int span) {
        return traceHighs.get(span);
    }

    /** The lower half of its trace's id. */
    public long traceLow(int span) {
        return traceLows.get(span);
    }

    public long id(int span) {
        return ids.get(span);
    }

    public void flag(int span, SpanFlag flag, boolean on) {
        flags.set(span, on ? flags.get(span) | flag.bit() : flags.get(span) & ~flag.bit());
    }

    public void setTimes(int span, long start, long end) {
        starts.set(span, start);
        ends.set(span, end);
    }

    public void setThread(int span, int thread) {
        threads.set(span, thread);
    }

    public void setParent(int span, long parentId) {
        parentIds.set(span, parentId);
    }

    /** Sets a span's service and operation. An empty string keeps the present name. */
    public void setNames(int span, String service, String operation) {
        if (!service.isEmpty()) {
            services.set(span, names.id(service));
        }
        if (!operation.isEmpty()) {
            operations.set(span, names.id(operation));
        }
    }

    /** Notes that it cannot be told which thread worked for a span. */
    public void disown(int span) {
        threads.set(span, NONE);
        flag(span, SpanFlag.NO_THREAD, true);
    }

    public void log(int span, long time, String text) {
        logs.add(span, new Log(time, text));
    }

    public List<Log> logs(int span) {
        return logs.of(span);
    }

    /** The spans that have logs, in no order. */
    public IntStream logged() {
        return logs.logged();
    }

    public int size() {
        return ids.size();
    }

    public long start(int span) {
        return starts.get(span);
    }

    public long end(int span) {
        return ends.get(span);
    }

    public long duration(int span) {
        return end(span) - start(span);
    }

    public int host(int span) {
        return hosts.get(span);
    }

    /** The index of its thread among its host's, or {@link #NONE}. */
    public int thread(int span) {
        return threads.get(span);
    }

    public String operation(int span) {
        return names.get(operations.get(span));
    }

    public String service(int span) {
        return names.get(services.get(span));
    }

    /** Its service and its operation. */
    public String label(int span) {
        return service(span) + " " + operation(span);
    }

    public boolean has(int span, SpanFlag flag) {
        return (flags.get(span) & flag.bit()) != 0;
    }

    /** A span's flags, with a {@link SpanFlag#bit} for each. */
    public int flags(int span) {
        return flags.get(span);
    }

    public boolean isFlagged(int span) {
        return flags.get(span) != 0;
    }

    /** Whether both its start and its end were recorded. */
    public boolean isWhole(int span) {
        return (flags.get(span) & CUT) == 0;
    }

    public TraceId trace(int span) {
        return new TraceId(traceHighs.get(span), traceLows.get(span));
    }

    /** Adds the spans of some traces to a set. */
    public void addThoseOf(Set<TraceId> traces, BitSet found) {
        LongHashSet lows =
                LongHashSet.from(traces.stream().mapToLong(TraceId::low).toArray());
        traceLows.find(lows, span -> found.set(span, traces.contains(trace(span))));
    }

    private boolean isInTrace(int span, long traceHigh, long traceLow) {
        return traceLows.get(span) == traceLow && traceHighs.get(span) == traceHigh;
    }

    public boolean sameTrace(int a, int b) {
        return a == b || isInTrace(a, traceHighs.get(b), traceLows.get(b));
    }

    /** The id of the parent that it names, or 0. */
    public long parent(int span) {
        return parentIds.get(span);
    }

    /** The id of the parent that it names, in hex, or the empty string. The parent need not be in the recording. */
    public String parentId(int span) {
        return parentIds.get(span) == 0 ? "" : HEX.toHexDigits(parentIds.get(span));
    }

    /** A number that identifies a span's operation. {@link #name} turns it back into text. */
    public int operationId(int span) {
        return operations.get(span);
    }

    /** A number that identifies a span's service and operation together. */
    public long namesId(int span) {
        return (long) services.get(span) << Integer.SIZE | operations.get(span);
    }

    /** The {@link #label} of the spans that have a {@link #namesId}. */
    public String labelOfNames(long namesId) {
        return names.get((int) (namesId >>> Integer.SIZE)) + " " + names.get((int) namesId);
    }

    public String name(int id) {
        return names.get(id);
    }

    /** The id of a span's trace, or the empty string for {@link #NONE}. */
    public String traceId(int span) {
        return span == NONE ? "" : trace(span).toString();
    }

    /** A span's own id, or the empty string for {@link #NONE}. */
    public String spanId(int span) {
        return span == NONE ? "" : HEX.toHexDigits(ids.get(span));
    }
}

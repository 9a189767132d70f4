package org.spanwake.engine.internal.sync;

import com.carrotsearch.hppc.LongHashSet;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.column.LongColumn;

/** Every span of a recording, as columns. A span is known by its index. */
public final class Spans implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int NONE = -1;
    /** The operation of a span whose events do not name it. */
    public static final String UNNAMED = "(unnamed)";

    /** A line that a span logged. OpenTracing names an error by the event {@code error}. */
    public record Log(long time, String text) implements Serializable {
        public boolean isError() {
            return text.regionMatches(true, 0, "error", 0, 5);
        }
    }

    private static final int CUT = 1 << SpanFlag.NO_START.ordinal() | 1 << SpanFlag.NO_END.ordinal();
    private static final HexFormat HEX = HexFormat.of();

    final LongColumn starts = new LongColumn();
    final LongColumn ends = new LongColumn();
    final LongColumn parentIds = new LongColumn();
    final IntColumn threads = new IntColumn();
    final IntColumn operations = new IntColumn();
    final IntColumn services = new IntColumn();
    final Interner<String> names = new Interner<>();
    private final int unnamed = names.id(UNNAMED);
    private final LongColumn traceHighs = new LongColumn();
    private final LongColumn traceLows = new LongColumn();
    private final LongColumn ids = new LongColumn();
    private final IntColumn hosts = new IntColumn();
    private final IntColumn flags = new IntColumn();
    /** The span that was open under its parent's id when each began, which spares a search. */
    private final IntColumn likelyParents = new IntColumn();

    private transient @Nullable SpanIndex index;
    private final Map<Integer, List<Log>> logs = new HashMap<>();

    int add(int host, SyncEvent event, int thread) {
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

    SpanIndex index() {
        if (index == null) {
            index = new SpanIndex(this);
        }
        return index;
    }

    /** Frees its memory, once all sync events have been read. */
    void dropIndex() {
        index = null;
    }

    /** The newest span with these ids, or {@link #NONE}. */
    int find(long traceHigh, long traceLow, long id) {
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

    void flag(int span, SpanFlag flag, boolean on) {
        int bit = 1 << flag.ordinal();
        flags.set(span, on ? flags.get(span) | bit : flags.get(span) & ~bit);
    }

    void disown(int span) {
        threads.set(span, NONE);
        flag(span, SpanFlag.NO_THREAD, true);
    }

    void log(int span, long time, String text) {
        logs.computeIfAbsent(span, s -> new ArrayList<>(1)).add(new Log(time, text));
    }

    public List<Log> logs(int span) {
        return logs.getOrDefault(span, List.of());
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

    public boolean has(int span, SpanFlag flag) {
        return (flags.get(span) & 1 << flag.ordinal()) != 0;
    }

    public Set<SpanFlag> flags(int span) {
        Set<SpanFlag> own = EnumSet.allOf(SpanFlag.class);
        own.removeIf(flag -> !has(span, flag));
        return own;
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

    public String traceId(int span) {
        return trace(span).toString();
    }

    public String spanId(int span) {
        return HEX.toHexDigits(ids.get(span));
    }

    /** The id of the parent that it names, or 0. */
    public long parent(int span) {
        return parentIds.get(span);
    }

    /** Empty if it names no parent. The parent need not be in the recording. */
    public String parentId(int span) {
        return parentIds.get(span) == 0 ? "" : HEX.toHexDigits(parentIds.get(span));
    }

    /** The same number for all spans of one name: see {@link #name}. */
    public int operationId(int span) {
        return operations.get(span);
    }

    /** The same number for all spans of one service and operation. */
    public long namesId(int span) {
        return (long) services.get(span) << Integer.SIZE | operations.get(span);
    }

    public String name(int id) {
        return names.get(id);
    }
}

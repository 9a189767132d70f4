package org.spanwake.engine.internal.model.spans;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.LongIntHashMap;

/**
 * Finds spans by their ids. Nearly every event is about one of the few spans that are still open, so those have a small
 * table of their own. The table of all spans is updated only when it is searched.
 */
public final class SpanIndex {
    private final Spans spans;
    private final LongIntHashMap open = new LongIntHashMap();

    /** The hash table of all spans, with open addressing. A slot holds a span plus one, or 0 if it is empty. */
    private int[] table = new int[16];

    /** How many spans are in {@link #table}. */
    private int indexed;

    SpanIndex(Spans spans) {
        this.spans = spans;
    }

    private static long hash(long traceLow, long id) {
        return BitMixer.mix64(traceLow) + id;
    }

    public void opened(int span) {
        open.put(hash(spans.traceLow(span), spans.id(span)), span);
    }

    public void closed(int span) {
        open.remove(hash(spans.traceLow(span), spans.id(span)));
    }

    /** The open span with these ids, or {@link Spans#NONE}. */
    public int findOpen(long traceHigh, long traceLow, long id) {
        int span = open.getOrDefault(hash(traceLow, id), Spans.NONE);
        return span != Spans.NONE && spans.is(span, traceHigh, traceLow, id) ? span : Spans.NONE;
    }

    /** The newest span with these ids, or {@link Spans#NONE}. */
    int find(long traceHigh, long traceLow, long id) {
        if (spans.size() > table.length / 3 * 2) {
            table = new int[Integer.highestOneBit(spans.size() + spans.size() / 2) * 2];
            indexed = 0;
        }
        for (; indexed < spans.size(); indexed++) {
            table[slot(spans.traceHigh(indexed), spans.traceLow(indexed), spans.id(indexed))] = indexed + 1;
        }
        return table[slot(traceHigh, traceLow, id)] - 1;
    }

    private int slot(long traceHigh, long traceLow, long id) {
        int slot = (int) BitMixer.mix64(hash(traceLow, id)) & table.length - 1;
        while (table[slot] != 0 && !spans.is(table[slot] - 1, traceHigh, traceLow, id)) {
            slot = slot + 1 & table.length - 1;
        }
        return slot;
    }
}

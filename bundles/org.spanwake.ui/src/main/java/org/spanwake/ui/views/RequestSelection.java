package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The selection in one recording, which all of Spanwake's views share. Any thread may change it.
 *
 * @param span the selected span, or {@link Spans#NONE}
 * @param time an instant in the selected segment of the span's path, or {@link #WHOLE_SPAN}. It is before the span's
 *     start if the wait before the span is selected.
 * @param narrowing the requests that the views are narrowed to
 */
public record RequestSelection(int span, long time, Narrowing narrowing) {
    /** The time of a selection that has no segment. */
    public static final long WHOLE_SPAN = Long.MIN_VALUE;

    private static final RequestSelection NOTHING = new RequestSelection(Spans.NONE, WHOLE_SPAN, Narrowing.NONE);
    private static final Map<Requests, RequestSelection> CURRENT = Collections.synchronizedMap(new WeakHashMap<>());
    /** Tells the views that the selection of some recording has changed. */
    public static final class Signal extends TmfSignal {
        Signal(Object source) {
            super(source);
        }
    }

    public static RequestSelection of(Requests requests) {
        return CURRENT.getOrDefault(requests, NOTHING);
    }

    private static void change(Requests requests, UnaryOperator<RequestSelection> change) {
        RequestSelection before;
        RequestSelection after;
        synchronized (CURRENT) {
            before = of(requests);
            after = change.apply(before);
            CURRENT.put(requests, after);
        }
        if (!after.equals(before)) {
            TmfSignalManager.dispatchSignal(new Signal(after));
        }
    }

    /** Selects a whole span without moving the time graphs. */
    public static void select(Requests requests, int span) {
        select(requests, span, WHOLE_SPAN);
    }

    /** Selects the segment of a span's path at a time, without moving the time graphs. */
    public static void select(Requests requests, int span, long time) {
        change(requests, now -> new RequestSelection(span, time, now.narrowing));
    }

    /** Sets everything but the search. */
    static void restore(Requests requests, int span, long time, int @Nullable [] picked, String reason) {
        change(requests, now -> new RequestSelection(span, time, now.narrowing.withPick(picked, reason)));
    }

    /** Narrows the views to the root spans that a search found, slowest first. Null ends the search. */
    static void narrow(Requests requests, String query, int @Nullable [] found) {
        change(requests, now -> new RequestSelection(now.span, now.time, now.narrowing.withSearch(query, found)));
    }

    /** Shows all requests again: ends both the pick and the search. */
    public static void unpick(Requests requests) {
        change(requests, now -> new RequestSelection(now.span, now.time, Narrowing.NONE));
    }

    /** The root spans of the picked requests, the most important first; or null if none is picked. */
    public int @Nullable [] picked() {
        return narrowing.picked();
    }

    /** Tells the user how the requests were picked. */
    public String reason() {
        return narrowing.reason();
    }

    /** The root spans that the search found, slowest first; or null if there is no search. */
    public int @Nullable [] found() {
        return narrowing.found();
    }

    /** The text of the search, or the empty string. */
    public String query() {
        return narrowing.query();
    }

    /** The root spans that are both picked and found, or null for all. It is the same array until either changes. */
    public int @Nullable [] shown() {
        return narrowing.shown();
    }

    /** A filter that accepts the {@link #shown} requests. */
    public Predicate<RequestSegment> filter() {
        return request -> narrowing.shows(request.root());
    }
}

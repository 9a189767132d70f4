package org.spanwake.ui.views;

import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.Requests;

/** Asks for a recording's system calls, and keeps which spans show theirs in the timeline. */
public final class ShownCalls {
    private static final Map<Requests, Set<Integer>> SPANS = Collections.synchronizedMap(new WeakHashMap<>());

    private ShownCalls() {}

    /** Has the calls read, and tells the views when that begins and ends. */
    public static void read(ITmfTrace trace, Requests requests) {
        requests.calls().start(trace, ShownCalls::tellViews);
        tellViews();
    }

    private static void tellViews() {
        TmfSignalManager.dispatchSignal(new RequestSelection.Signal(ShownCalls.class));
    }

    /** None until the calls have been read. */
    static Set<Integer> spans(Requests requests) {
        return requests.calls().result() == null ? Set.of() : SPANS.getOrDefault(requests, Set.of());
    }

    public static void show(ITmfTrace trace, Requests requests, int span, boolean shown) {
        Set<Integer> spans = new HashSet<>(SPANS.getOrDefault(requests, Set.of()));
        if (shown) {
            spans.add(span);
        } else {
            spans.remove(span);
        }
        SPANS.put(requests, Set.copyOf(spans));
        read(trace, requests);
    }
}

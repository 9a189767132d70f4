package org.spanwake.ui.views;

import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.Requests;

/** Tracks which spans show their system calls in the timeline, and starts reading the calls when they are needed. */
public final class ShownCalls {
    private static final Map<Requests, Set<Integer>> SPANS = Collections.synchronizedMap(new WeakHashMap<>());

    private ShownCalls() {}

    /** Starts reading the calls, and notifies the views when the reading begins and ends. */
    public static void read(ITmfTrace trace, Requests requests) {
        requests.calls().start(trace, ShownCalls::tellViews);
        tellViews();
    }

    private static void tellViews() {
        TmfSignalManager.dispatchSignal(new RequestSelection.Signal(ShownCalls.class));
    }

    /** The spans whose calls are shown; none until the calls have been read. */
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

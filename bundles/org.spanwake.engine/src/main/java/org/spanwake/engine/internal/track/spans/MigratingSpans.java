package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.ObjectIntHashMap;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the spans of Jaeger's patched Go client that ended on their first thread, and yet had left it in between. That
 * client does not say when a goroutine changes threads. But Go's scheduler puts a thread to sleep, or gives it another
 * request, only when the goroutine has left it.
 *
 * <p>Programs in C write the same events. So this is applied only to a process in which spans often end elsewhere.
 */
final class MigratingSpans {
    /** So many of a process's spans, and that share of them, must end on another thread. In HotROD it is over half. */
    private static final int FEWEST_MOVES = 2;

    private static final double LEAST_SHARE = 0.05;

    /** The calls in which Go's threads wait for work. The empty name is for calls that were not recorded. */
    private static final Pattern PARKING = Pattern.compile("|futex.*|epoll_.*");

    private final Spans spans;
    private final KernelHistory kernel;
    private final BitSet candidates = new BitSet();

    /** For each thread, the spans that started or ended on it: the first value is the span. */
    private final IntObjectHashMap<Timeline> events = new IntObjectHashMap<>();

    MigratingSpans(Spans spans, KernelHistory kernel) {
        this.spans = spans;
        this.kernel = kernel;
    }

    /** Takes note of a span of that client. */
    void add(int span) {
        candidates.set(span);
    }

    /** {@code endThreads} has the spans that ended on another thread than their first. */
    IntStream find(IntIntHashMap endThreads) {
        if (endThreads.size() < FEWEST_MOVES) {
            return IntStream.empty();
        }
        int[] placed = candidates.stream()
                .filter(span -> spans.thread(span) != Spans.NONE
                        && spans.thread(span) < kernel.threads().size())
                .toArray();
        ObjectIntHashMap<KernelProcess> all = new ObjectIntHashMap<>();
        ObjectIntHashMap<KernelProcess> moved = new ObjectIntHashMap<>();
        for (int span : placed) {
            all.addTo(process(span), 1);
            moved.addTo(process(span), endThreads.containsKey(span) ? 1 : 0);
        }
        // An even number stands for a span's start, and an odd one for its end.
        IntToLongFunction time = event -> event % 2 == 0 ? spans.start(event / 2) : spans.end(event / 2);
        int[] both = IntStream.of(placed)
                .flatMap(span -> IntStream.of(2 * span, 2 * span + 1))
                .toArray();
        for (int event : Sorted.by(both, time)) {
            int first = spans.thread(event / 2);
            int thread = event % 2 == 0 ? first : endThreads.getOrDefault(event / 2, first);
            if (!events.containsKey(thread)) {
                events.put(thread, new Timeline(Spans.NONE, 0));
            }
            events.get(thread).put(time.applyAsLong(event), event / 2);
        }
        return IntStream.of(placed)
                .filter(span -> !endThreads.containsKey(span) && spans.isWhole(span))
                .filter(span ->
                        moved.get(process(span)) >= Math.max(FEWEST_MOVES, LEAST_SHARE * all.get(process(span))))
                .filter(span -> parked(span) || servedAnother(span));
    }

    private KernelProcess process(int span) {
        return kernel.threads().get(spans.thread(span)).process();
    }

    private boolean parked(int span) {
        KernelThread thread = kernel.threads().get(spans.thread(span));
        Timeline states = thread.states();
        for (int entry = states.entryAt(spans.start(span));
                entry < states.size() && states.start(entry) < spans.end(span);
                entry++) {
            if (thread.activity(entry).isSleep()
                    && thread.activity(entry) != Activity.WOKEN_BY_DISK
                    && PARKING.matcher(kernel.callName(thread, thread.calls().entryAt(states.start(entry))))
                            .matches()) {
                return true;
            }
        }
        return false;
    }

    private boolean servedAnother(int span) {
        Timeline onThread = events.get(spans.thread(span));
        for (int entry = onThread.entryAt(spans.start(span)) + 1;
                entry < onThread.size() && onThread.start(entry) < spans.end(span);
                entry++) {
            if (!spans.sameTrace(span, onThread.first(entry))) {
                return true;
            }
        }
        return false;
    }
}

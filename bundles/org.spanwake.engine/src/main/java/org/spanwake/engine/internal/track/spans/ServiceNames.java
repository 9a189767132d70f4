package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;

/**
 * Names a span's service after its process, if its event names none. Where the kernel trace does not name the process,
 * as in a snapshot, the name of one thread is used for all threads with the same {@code vpid}.
 */
final class ServiceNames {
    /** A name that a later event may improve. It is {@code certain} once it comes from the kernel trace. */
    private static final class Name {
        final int number;
        String text = Spans.UNNAMED;
        boolean certain;

        Name(int number) {
            this.number = number;
        }
    }

    private final List<Name> all = new ArrayList<>();
    private final LongObjectHashMap<Name> byVpid = new LongObjectHashMap<>();
    private final Map<String, Name> byText = new HashMap<>();
    private final IntObjectHashMap<Name> certainByThread = new IntObjectHashMap<>();

    /** For each span of the host in turn, the number of its name; or -1 if its event named its service. */
    private final IntColumn bySpan = new IntColumn();

    /** Notes a new span, by its first event. Call it once for each span, in order. */
    void add(SpanEvent event, @Nullable KernelThread thread) {
        Name name = thread == null ? null : certainByThread.get(thread.index());
        bySpan.add(!event.service.isEmpty() ? -1 : (name != null ? name : find(event, thread)).number);
    }

    private Name find(SpanEvent event, @Nullable KernelThread thread) {
        String text = thread != null ? thread.processName() : event.threadName.get();
        boolean certain = thread != null && thread.isProcessNamed();
        Name ofProcess = null;
        if (event.vpid != SpanEvent.ABSENT) {
            long key = event.pidNamespace << 32 | event.vpid;
            if (!byVpid.containsKey(key)) {
                byVpid.put(key, create());
            }
            ofProcess = byVpid.get(key);
            offer(ofProcess, text, certain);
        }
        Name name = certain || ofProcess == null ? byText.computeIfAbsent(text, t -> create()) : ofProcess;
        offer(name, text, certain);
        if (thread != null && certain) {
            certainByThread.put(thread.index(), name);
        }
        return name;
    }

    private Name create() {
        all.add(new Name(all.size()));
        return all.get(all.size() - 1);
    }

    private static void offer(Name name, String text, boolean certain) {
        if (!text.isEmpty() && !name.certain && (certain || name.text.equals(Spans.UNNAMED))) {
            name.text = text;
            name.certain = certain;
        }
    }

    /** Writes the names into the host's spans, which start at index {@code first}. */
    void apply(Spans spans, int first) {
        for (int i = 0; i < bySpan.size(); i++) {
            if (bySpan.get(i) >= 0) {
                spans.setNames(first + i, all.get(bySpan.get(i)).text, "");
            }
        }
    }
}

package org.spanwake.engine.internal.sync;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.cursors.LongObjectCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.kernel.KernelThread;

/**
 * Names the service of spans that state none after their process. Where the kernel trace cannot name it, as in a
 * snapshot, the name of one of its threads stands for all that have the same {@code vpid}.
 */
final class ServiceNames {
    /** The name is the kernel's where {@code certain}. */
    private static final class Name {
        String text = Spans.UNNAMED;
        boolean certain;
        final IntArrayList spans = new IntArrayList();
    }

    private final LongObjectHashMap<Name> byVpid = new LongObjectHashMap<>();
    private final Map<String, Name> byText = new HashMap<>();

    void note(int span, SyncEvent event, @Nullable KernelThread thread) {
        String text = thread != null ? thread.processName() : event.threadName;
        boolean certain = thread != null && thread.isProcessNamed();
        Name ofProcess = null;
        if (event.vpid != SyncEvent.ABSENT) {
            long key = event.pidNamespace << 32 | event.vpid;
            if (!byVpid.containsKey(key)) {
                byVpid.put(key, new Name());
            }
            ofProcess = byVpid.get(key);
            offer(ofProcess, text, certain);
        }
        Name name = certain || ofProcess == null ? byText.computeIfAbsent(text, t -> new Name()) : ofProcess;
        offer(name, text, certain);
        name.spans.add(span);
    }

    private static void offer(Name name, String text, boolean certain) {
        if (!text.isEmpty() && !name.certain && (certain || name.text.equals(Spans.UNNAMED))) {
            name.text = text;
            name.certain = certain;
        }
    }

    void apply(Spans spans) {
        List<Name> all = new ArrayList<>(byText.values());
        for (LongObjectCursor<Name> name : byVpid) {
            all.add(name.value);
        }
        for (Name name : all) {
            int id = spans.names.id(name.text);
            IntStream.of(name.spans.toArray()).forEach(span -> spans.services.set(span, id));
        }
    }
}

package org.spanwake.engine.internal.source.jfr;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.model.stacks.StackTable;

/** Reads one JFR file with the JDK's parser. Only this and {@link JavaStacks} need the module {@code jdk.jfr}. */
final class JfrReader {
    private final JfrEvents events;
    private final JavaStacks stacks;

    /** The name of each collection, by its id. It is written after the collection's pauses. */
    private final Map<Long, String> collections = new HashMap<>();

    private record CollectorPause(long start, long end, long collection) {}

    private final List<CollectorPause> collectorPauses = new ArrayList<>();
    private @Nullable RecordedThread lastThread;
    private long lastThreadId;

    private JfrReader(JfrEvents events, StackTable table) {
        this.events = events;
        this.stacks = new JavaStacks(table);
    }

    /** Adds a file's events, or stops early if the thread is interrupted. */
    static void read(Path file, JfrEvents events, StackTable table) throws IOException {
        JfrReader reader = new JfrReader(events, table);
        try (RecordingFile in = new RecordingFile(file)) {
            while (in.hasMoreEvents() && !Thread.currentThread().isInterrupted()) {
                reader.add(in.readEvent());
            }
        }
        for (CollectorPause pause : reader.collectorPauses) {
            String name = reader.collections.getOrDefault(pause.collection, "a garbage collection");
            events.pauses.add(new JfrEvents.Pause(pause.start, pause.end, name, true));
        }
    }

    private void add(RecordedEvent event) {
        switch (event.getEventType().getName()) {
            case "jdk.ExecutionSample" -> sample(event, StackLog.RUNNING_SAMPLE);
            case "jdk.NativeMethodSample" -> sample(event, StackLog.ANY_SAMPLE);
            case "jdk.JavaMonitorEnter" -> entered(event);
            case "jdk.JavaMonitorWait" -> waited(event, "a notification", className(event, "monitorClass"));
            case "jdk.ThreadPark", "spanwake.VirtualThreadPark" -> parked(event, className(event, "parkedClass"));
            case "jdk.SocketRead", "jdk.SocketWrite" -> waited(event, "a socket", "");
            case "jdk.FileRead", "jdk.FileWrite", "jdk.FileForce" -> waited(event, "a file", "");
            case "jdk.ThreadSleep", "jdk.ZAllocationStall", "jdk.VirtualThreadPinned" -> waited(event, "", "");
            case "jdk.GarbageCollection" ->
                collections.put(event.getLong("gcId"), collection(event).intern());
            case "jdk.GCPhasePause" ->
                collectorPauses.add(new CollectorPause(start(event), end(event), event.getLong("gcId")));
            case "jdk.ExecuteVMOperation" -> operation(event);
            case "spanwake.Clock" ->
                events.anchors.add(new TickClock.Anchor(start(event), event.getLong("before"), event.getLong("after")));
            case "jdk.DataLoss" -> events.losses++;
            default -> {}
        }
    }

    /** The raw ticks. The parser's own times go by the wall clock. */
    private static long start(RecordedEvent event) {
        return event.getLong("startTime");
    }

    private static long end(RecordedEvent event) {
        return start(event) + event.getLong("duration");
    }

    private static String className(RecordedEvent event, String field) {
        RecordedClass type = event.getClass(field);
        return type == null ? "" : type.getName();
    }

    private static String collection(RecordedEvent event) {
        return "a collection by " + event.getString("name") + " (cause: " + event.getString("cause") + ")";
    }

    private void operation(RecordedEvent event) {
        if (event.getBoolean("safepoint")) {
            String name = "the JVM's operation " + event.getString("operation");
            events.pauses.add(new JfrEvents.Pause(start(event), end(event), name.intern(), false));
        }
    }

    private void sample(RecordedEvent event, int label) {
        add(event, event.getThread("sampledThread"), start(event), label);
    }

    /** A thread parks on a lock's inner class, such as ReentrantLock$NonfairSync, which is named after the lock. */
    private void parked(RecordedEvent event, String blocker) {
        waited(
                event,
                "",
                blocker.endsWith("Sync") && blocker.contains("$")
                        ? blocker.substring(0, blocker.lastIndexOf('$'))
                        : blocker);
    }

    private void entered(RecordedEvent event) {
        int row = events.size();
        waited(event, "a monitor", className(event, "monitorClass"));
        RecordedThread holder = event.getThread("previousOwner");
        if (events.size() > row) {
            events.monitors.add(new JfrEvents.Monitor(row, event.getLong("address"), holder == null ? 0 : id(holder)));
        }
    }

    private void waited(RecordedEvent event, String kind, String lockClass) {
        add(event, event.getThread(), end(event), events.awaited.id(new Awaited(kind, lockClass)));
    }

    private void add(RecordedEvent event, @Nullable RecordedThread thread, long end, int label) {
        int stack = stacks.number(event.getStackTrace());
        if (thread != null && stack != StackTable.EMPTY) {
            events.add(id(thread), start(event), end, stack, label);
        }
    }

    private long id(RecordedThread thread) {
        if (thread != lastThread) {
            lastThread = thread;
            // A virtual thread's id with the operating system is written as 0, which later parsers give as -1.
            lastThreadId = thread.getOSThreadId() > 0 ? thread.getOSThreadId() : -thread.getJavaThreadId();
            if (thread.getOSThreadId() > 0 && thread.getJavaName() != null) {
                events.names.put((int) lastThreadId, thread.getJavaName());
            }
        }
        return lastThreadId;
    }
}

package org.spanwake.engine.internal.model.spans;

import java.util.function.Supplier;

/** A sync event, independent of its format. A source reuses one object for all events, to avoid allocation. */
public final class SpanEvent {
    /** Stands for a thread id, a namespace or a duration that the event does not have. */
    public static final int ABSENT = -1;

    public long time;
    public int cpu;

    // The thread and its process, as they are numbered in their own pid namespace.
    public int vtid = ABSENT;
    public int vpid = ABSENT;
    public long pidNamespace = ABSENT;

    // The kernel's ids of the process and the thread, where the recorder has looked them up.
    public int hostPid = ABSENT;
    public int hostTid = ABSENT;

    /** The name is seldom needed, so it is decoded only on request. */
    public Supplier<String> threadName = () -> "";

    public long traceHigh;
    public long traceLow;
    public long spanId;
    public long parentId;
    public long duration = ABSENT;

    /** How long before {@link #time} the thing that it reports happened; for a timeout, how long that was. */
    public long age;

    public String operation = "";
    public String service = "";
    public boolean failed;

    /** Whether its format has attach events, by which a span can be followed to another thread. */
    public boolean movable;

    /** Whether its thread is a virtual one, which may move to another carrier thread with no event. */
    public boolean virtual;

    /** Whether it names no thread, because its runtime's own trace marks which user-level thread wrote it. */
    public boolean byMark;

    /** Whether it may be from Go, whose goroutines change threads, in a format that does not say when. */
    public boolean mayMigrate;

    /** Clears the fields that an event need not have. */
    public void clear() {
        failed = false;
        movable = false;
        virtual = false;
        byMark = false;
        mayMigrate = false;
        traceHigh = 0;
        parentId = 0;
        duration = ABSENT;
        age = 0;
        operation = "";
        service = "";
    }
}

package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.source.UserThreadSink;

/** Holds a host's user-level threads while its events are read, and tells which thread a span event is about. */
public final class UserThreads {
    final UserThreadLog log = new UserThreadLog(new ArrayList<>(), new IntObjectHashMap<>(), new ArrayList<>());
    final ThreadFinder finder;
    final AttachTracker attaches;
    private final List<KernelThread> realThreads;

    // By the ids of spans whose sync events name no thread.
    private final LongIntHashMap startThreads = new LongIntHashMap();
    private final LongIntHashMap endThreads = new LongIntHashMap();

    UserThreads(KernelHistory kernel, AttachTracker attaches) {
        this.finder = new ThreadFinder(kernel);
        this.attaches = attaches;
        realThreads = kernel.threads();
    }

    /**
     * A sink for one runtime's events. If they are not among the sync events, they must be read before those.
     *
     * @param threadName the name of a thread that is given none
     * @param slotName what a ready thread waits for, such as "carrier thread"
     */
    public UserThreadSink addRuntime(String threadName, String slotName) {
        return new UserThreadTracker(this, threadName, slotName);
    }

    public UserThreadLog log() {
        return log;
    }

    /** The number of threads, real and user-level. */
    int count() {
        return realThreads.size() + log.threads().size();
    }

    UserThread userThread(int index) {
        return log.threads().get(index - realThreads.size());
    }

    /** The index of the thread that wrote an event, or {@link Spans#NONE}. */
    int writer(SpanEvent event) {
        KernelThread thread = finder.find(event);
        return thread == null ? Spans.NONE : log.actor(thread.index(), event.time);
    }

    void mark(long spanId, int thread, boolean end) {
        (end ? endThreads : startThreads).put(spanId, thread);
    }

    int marked(SpanEvent event, boolean end) {
        return (end ? endThreads : startThreads).getOrDefault(event.spanId, Spans.NONE);
    }

    /** A thread itself, or a real thread of its process; null for {@link Spans#NONE}. */
    @Nullable
    KernelThread real(int thread) {
        if (thread == Spans.NONE) {
            return null;
        }
        return thread < realThreads.size() ? realThreads.get(thread) : userThread(thread).firstCarrier;
    }

    long born(int thread) {
        return thread < realThreads.size()
                ? realThreads.get(thread).born()
                : userThread(thread).born();
    }

    long died(int thread) {
        return thread < realThreads.size()
                ? realThreads.get(thread).died()
                : userThread(thread).died();
    }
}

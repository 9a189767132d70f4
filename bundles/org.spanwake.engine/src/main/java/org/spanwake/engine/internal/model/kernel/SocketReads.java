package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntObjectCursor;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** Records every successful read from what may be a socket, in order of time. */
public final class SocketReads {
    private final LongColumn times = new LongColumn();
    private final IntColumn sizes = new IntColumn();
    private final IntColumn socketIds = new IntColumn();
    private final Interner<Socket> sockets = new Interner<>();
    private final IntObjectHashMap<IntColumn> byThread = new IntObjectHashMap<>();

    public void add(long time, int thread, Socket socket, int bytes) {
        if (!byThread.containsKey(thread)) {
            byThread.put(thread, new IntColumn());
        }
        byThread.get(thread).add(size());
        times.add(time);
        sizes.add(bytes);
        socketIds.add(sockets.id(socket));
    }

    /** A copy in which each read of a carrier is that of the user-level thread that it carried. */
    public SocketReads byActor(UserThreadLog log) {
        IntColumn actors = IntColumn.filled(size(), -1);
        for (IntObjectCursor<IntColumn> thread : byThread) {
            for (int i = 0; i < thread.value.size(); i++) {
                int read = thread.value.get(i);
                actors.set(read, log.actor(thread.key, time(read)));
            }
        }
        SocketReads copy = new SocketReads();
        for (int read = 0; read < size(); read++) {
            copy.add(time(read), actors.get(read), socket(read), bytes(read));
        }
        return copy;
    }

    public int size() {
        return times.size();
    }

    /** When the call returned. */
    public long time(int read) {
        return times.get(read);
    }

    public int bytes(int read) {
        return sizes.get(read);
    }

    public Socket socket(int read) {
        return sockets.get(socketIds.get(read));
    }

    /** A thread's reads that returned after one time and no later than another. */
    public IntStream between(int thread, long after, long until) {
        IntColumn reads = byThread.get(thread);
        if (reads == null) {
            return IntStream.empty();
        }
        IntToLongFunction key = i -> time(reads.get(i));
        return IntStream.rangeClosed(Sorted.floor(reads.size(), key, after) + 1, Sorted.floor(reads.size(), key, until))
                .map(reads::get);
    }

    public boolean hasAny(int thread) {
        return byThread.containsKey(thread);
    }
}

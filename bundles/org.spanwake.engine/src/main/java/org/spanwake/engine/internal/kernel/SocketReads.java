package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.column.Sorted;

/** Every successful read from what may be a socket, in order of time. */
public final class SocketReads {
    private final LongArrayList times = new LongArrayList();
    private final IntArrayList sizes = new IntArrayList();
    private final List<Socket> sockets = new ArrayList<>();
    private final IntObjectHashMap<IntArrayList> byThread = new IntObjectHashMap<>();

    void add(long time, int thread, Socket socket, int bytes) {
        if (!byThread.containsKey(thread)) {
            byThread.put(thread, new IntArrayList());
        }
        byThread.get(thread).add(size());
        times.add(time);
        sizes.add(bytes);
        sockets.add(socket);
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
        return sockets.get(read);
    }

    /** A thread's reads that returned after one time and no later than another. */
    public IntStream between(int thread, long after, long until) {
        IntArrayList own = byThread.get(thread);
        if (own == null) {
            return IntStream.empty();
        }
        IntToLongFunction key = i -> time(own.get(i));
        return IntStream.rangeClosed(Sorted.floor(own.size(), key, after) + 1, Sorted.floor(own.size(), key, until))
                .map(own::get);
    }
}

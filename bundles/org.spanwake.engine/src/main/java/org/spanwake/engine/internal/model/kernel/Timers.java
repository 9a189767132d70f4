package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.spanwake.engine.internal.store.LongColumn;

/** Records when each high-resolution timer fired without waking a thread, as the period timer of a CPU limit does. */
public final class Timers {
    /** One timer: its address and that of its callback, the times at which it fired, and the CPUs on which it did. */
    public record Timer(long address, long function, LongColumn firings, BitSet cpus) {}

    private final LongObjectHashMap<Timer> byAddress = new LongObjectHashMap<>();
    private final LongIntHashMap numbers = new LongIntHashMap();
    private final List<Timer> all = new ArrayList<>();
    /** For each callback, the firings that woke a thread less those that did not. */
    private final LongIntHashMap wakingBalance = new LongIntHashMap();

    /** A small number for a callback's address. They count from 0. */
    public int number(long function) {
        numbers.putIfAbsent(function, numbers.size());
        return numbers.get(function);
    }

    public void fired(long time, int cpu, long address, long function, boolean woke) {
        wakingBalance.addTo(function, woke ? 1 : -1);
        if (woke) {
            return;
        }
        Timer timer = byAddress.get(address);
        if (timer == null || timer.function() != function) {
            timer = new Timer(address, function, new LongColumn(), new BitSet());
            byAddress.put(address, timer);
            all.add(timer);
        }
        timer.firings().add(time);
        timer.cpus().set(cpu);
    }

    /** The number of the callback that woke most threads, which is that of sleeps and timeouts; or -1. */
    public int commonestWaker() {
        return StreamSupport.stream(wakingBalance.spliterator(), false)
                .map(callback -> Map.entry(callback.key, callback.value))
                .max(Map.Entry.comparingByValue())
                .map(callback -> numbers.getOrDefault(callback.getKey(), -1))
                .orElse(-1);
    }

    /** The timers whose callback usually wakes no thread. */
    public List<Timer> silent() {
        return all.stream()
                .filter(timer -> wakingBalance.get(timer.function()) < 0)
                .toList();
    }
}

package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.RuntimeLock;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** Groups a host's futex calls by process and address, and decides which addresses are mutexes. */
final class FutexClassifier {
    /** The value of a contended mutex in glibc, Rust and most others that follow Drepper's "Futexes Are Tricky". */
    private static final int CONTENDED = 2;

    private final KernelHistory kernel;
    private final KnownHost known;
    private final FutexCalls calls;
    private final Futex[] byCall;
    private final IntColumn sleeps = new IntColumn();
    private final List<Futex> all = new ArrayList<>();

    FutexClassifier(KernelHistory kernel, KnownHost known) {
        this.known = known;
        this.kernel = kernel;
        this.calls = kernel.futexCalls();
        byCall = new Futex[calls.size()];
        Map<KernelProcess, CallsByAddress> processes = new LinkedHashMap<>();
        CallsByAddress[] byThread = kernel.threads().stream()
                .map(thread -> processes.computeIfAbsent(thread.process(), unused -> new CallsByAddress()))
                .toArray(CallsByAddress[]::new);
        for (int call = 0; call < calls.size(); call++) {
            byThread[calls.thread(call)].at(calls.address(call)).add(call);
            sleeps.add(calls.isWait(call) ? findSleep(call) : -1);
        }
        processes.values().forEach(this::classify);
    }

    /**
     * Keeps addresses in the order of their first calls. Goroutines have one each, and are then visited in order too.
     */
    private static final class CallsByAddress {
        final LongArrayList addresses = new LongArrayList();
        final List<IntArrayList> calls = new ArrayList<>();
        private final LongIntHashMap places = new LongIntHashMap();

        IntArrayList at(long address) {
            int place = places.getOrDefault(address, calls.size());
            if (place == calls.size()) {
                places.put(address, place);
                addresses.add(address);
                calls.add(new IntArrayList(1));
            }
            return calls.get(place);
        }
    }

    private void classify(CallsByAddress process) {
        CallsByAddress nonLocks = new CallsByAddress();
        for (int i = 0; i < process.calls.size(); i++) {
            long address = process.addresses.get(i);
            int[] addressCalls = process.calls.get(i).toArray();
            if (isLock(addressCalls)) {
                add(address, addressCalls, true, null);
            } else {
                // A glibc condition variable alternates between two adjacent words.
                nonLocks.at(address & ~7L).add(addressCalls);
            }
        }
        for (int i = 0; i < nonLocks.calls.size(); i++) {
            add(nonLocks.addresses.get(i), nonLocks.calls.get(i).toArray(), false, null);
        }
    }

    private void add(long address, int[] addressCalls, boolean isLock, @Nullable RuntimeLock runtimeLock) {
        IntArrayList waits = new IntArrayList();
        IntArrayList wakes = new IntArrayList();
        for (int call : Sorted.by(addressCalls, calls::time)) {
            (calls.isWait(call) ? waits : wakes).add(call);
        }
        Futex futex = new Futex(address, waits.toArray(), wakes.toArray(), isLock, runtimeLock);
        all.add(futex);
        for (int call : addressCalls) {
            byCall[call] = futex;
        }
    }

    /** Joins the futexes of each runtime's lock into one. The sync events that announce those are read only later. */
    void assign(Collection<RuntimeLock> locks) {
        Map<Integer, List<RuntimeLock>> byProcess = locks.stream().collect(Collectors.groupingBy(RuntimeLock::process));
        Map<RuntimeLock, IntArrayList> callsOfLocks = new LinkedHashMap<>();
        for (int call = 0; !locks.isEmpty() && call < calls.size(); call++) {
            for (RuntimeLock lock :
                    byProcess.getOrDefault(thread(call).process().index(), List.of())) {
                if (lock.covers(calls.address(call))) {
                    callsOfLocks
                            .computeIfAbsent(lock, unused -> new IntArrayList())
                            .add(call);
                    break;
                }
            }
        }
        callsOfLocks.forEach((lock, lockCalls) -> add(lock.address(), lockCalls.toArray(), true, lock));
        all.removeIf(futex -> of(futex.waits().length > 0 ? futex.waits()[0] : futex.wakes()[0]) != futex);
    }

    /** Whether the calls on an address show a mutex. The main sign is that a woken thread later wakes the next. */
    private boolean isLock(int[] addressCalls) {
        IntHashSet woken = new IntHashSet();
        boolean allContended = true;
        int wakeUps = 0;
        int handedOn = 0;
        for (int call : addressCalls) {
            if (calls.inheritsPriority(call)) {
                return true;
            }
            boolean wasWoken = woken.remove(calls.thread(call));
            if (calls.isWait(call)) {
                allContended &= calls.value(call) == CONTENDED;
            } else if (calls.value(call) != 1) {
                return false;
            } else {
                handedOn += wasWoken ? 1 : 0;
                if (calls.woken(call) >= 0) {
                    wakeUps++;
                    woken.add(calls.woken(call));
                }
            }
        }
        int first = addressCalls[0];
        return allContended
                ? handedOn > 0 || known.isMutex(thread(first).process(), calls.address(first))
                : handedOn > 1 && handedOn >= Thresholds.MIN_HANDED_ON * wakeUps;
    }

    /** Whether two threads ever waited on a futex at once. A JVM's never do, since each has its own. */
    boolean isShared(Futex futex) {
        int[] waits = futex.waits();
        return IntStream.range(1, waits.length)
                .anyMatch(i -> calls.thread(waits[i]) != calls.thread(waits[i - 1])
                        && calls.result(waits[i - 1]) != FutexCalls.NO_RESULT
                        && calls.time(waits[i]) < returned(waits[i - 1]));
    }

    /** Hands the mutexes on to the next window, in which nobody may queue behind a waiter. */
    void remember() {
        for (Futex futex : all) {
            if (futex.isLock() && futex.runtimeLock() == null && futex.waits().length > 0 && futex.address() >= 0) {
                known.rememberMutex(thread(futex.waits()[0]).process(), futex.address());
            }
        }
    }

    Futex of(int call) {
        return byCall[call];
    }

    List<Futex> all() {
        return all;
    }

    KernelThread thread(int call) {
        return kernel.threads().get(calls.thread(call));
    }

    /** When a wait returned. */
    long returned(int wait) {
        Timeline timeline = thread(wait).calls();
        return timeline.end(timeline.entryAt(calls.time(wait)));
    }

    /** The entry of its thread's states in which a wait slept, or -1 if it did not. */
    int sleep(int wait) {
        return sleeps.get(wait);
    }

    private int findSleep(int wait) {
        KernelThread thread = thread(wait);
        Timeline states = thread.states();
        long end = returned(wait);
        int first = states.entryAt(calls.time(wait));
        for (int entry = first; entry < states.size() && states.start(entry) < end; entry++) {
            if (!thread.activity(entry).isAwake()) {
                return entry;
            }
        }
        return -1;
    }

    /** The thread that ended an entry of another's states or created it; or a negative number if none is known. */
    static int waker(KernelHistory kernel, KernelThread thread, int entry) {
        int argument = thread.states().first(entry);
        long end = thread.states().end(entry);
        return switch (thread.activity(entry)) {
            case WOKEN_BY_THREAD, UNBORN -> kernel.actor(argument, end);
            case WOKEN_FROM_CPU -> kernel.actor(kernel.occupants(argument).valueAt(end), end);
            default -> -1;
        };
    }
}

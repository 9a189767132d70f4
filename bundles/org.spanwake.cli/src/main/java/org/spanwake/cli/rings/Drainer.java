package org.spanwake.cli.rings;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.procfs.Task;

/**
 * Drains the rings of the machine's processes into a sink. One thread looks for rings, which can be slow, and another
 * reads them. A ring that is refused, or that breaks, is named and costs only its own events.
 */
public final class Drainer implements Closeable {
    /** What a user can do about lost events. */
    public static final String REMEDY = "Start the service with a larger -Dspanwake.ring.kib (the default is 4096).";

    private static final long DRAIN_MILLIS = 20;
    private static final long SEARCH_MILLIS = 100;
    private static final long LONGEST_SEARCH_PAUSE_MILLIS = 2000;
    private static final long TAP_MILLIS = 3000;
    private static final int MOST_RINGS = 1024;
    private static final int MOST_RINGS_OF_A_PROCESS = 32;

    /**
     * @param follows is asked with the pid of each process that has a ring
     * @param besideLttng whether to leave to LTTng the events that a process also sends to a session
     */
    public record Settings(
            LongPredicate follows, boolean besideLttng, Consumer<String> say, List<RingTap.Factory> taps) {
        public Settings(LongPredicate follows, boolean besideLttng, Consumer<String> say) {
            this(follows, besideLttng, say, List.of());
        }
    }

    /** How many rings were read, and how many of their events were passed on and lost. */
    public record Totals(int rings, long events, long lost) {}

    private record OpenRing(RingOffer offer, Path descriptor, FileChannel file, RingReader reader, int stream) {}

    private final Settings settings;
    private final RingSink sink;
    private final Tally tally = new Tally();
    private final long clockShift = Task.SELF.clockShift();
    private final Map<RingOffer, OpenRing> rings = new ConcurrentHashMap<>();
    private final BitSet streams = new BitSet();
    private final Set<RingOffer> refused = ConcurrentHashMap.newKeySet();
    private final Set<Long> told = ConcurrentHashMap.newKeySet();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable IOException failure;
    private int ringCount;

    private Drainer(Settings settings, RingSink sink) throws IOException {
        this.settings = settings;
        this.sink = sink;
    }

    /** Returns when the rings that exist now have been turned on. */
    public static Drainer start(Settings settings, RingSink sink) throws IOException {
        PinnedFile.requireSupport();
        Drainer drainer = new Drainer(settings, sink);
        sink.reached(drainer.now());
        drainer.search();
        drainer.repeat("spanwake-search", SEARCH_MILLIS, LONGEST_SEARCH_PAUSE_MILLIS, drainer::search);
        drainer.repeat("spanwake-drain", DRAIN_MILLIS, DRAIN_MILLIS, drainer::drain);
        return drainer;
    }

    /** A process and its descendants. For the first process of a container, all that share its pid namespace too. */
    public static LongPredicate treeOf(long root) {
        long namespace = namespaceLedBy(root);
        return pid -> {
            Optional<ProcessHandle> next = ProcessHandle.of(pid);
            for (; next.isPresent(); next = next.get().parent()) {
                if (next.get().pid() == root
                        || (namespace != 0 && isIn(next.get().pid(), namespace))) {
                    return true;
                }
            }
            return false;
        };
    }

    private static long namespaceLedBy(long pid) {
        try {
            RingProcess process = new RingProcess(pid);
            return process.leadsNamespace() ? process.origin.pidNamespace() : 0;
        } catch (IOException endedOrNotOurs) {
            return 0;
        }
    }

    private static boolean isIn(long pid, long namespace) {
        try {
            return Task.of(pid).namespace(Task.Namespace.PID) == namespace;
        } catch (IOException endedOrNotOurs) {
            return false;
        }
    }

    private long now() {
        return System.nanoTime() - clockShift;
    }

    /** Runs a task until the stop. Between two runs it pauses ten times as long as one took, within the limits. */
    private void repeat(String name, long shortestMillis, long longestMillis, IORunnable task) {
        Runnable loop = () -> {
            try {
                for (long pause = shortestMillis; !stopped.await(pause, TimeUnit.MILLISECONDS); ) {
                    long began = System.nanoTime();
                    task.run();
                    long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
                    pause = Math.max(shortestMillis, Math.min(longestMillis, 10 * took));
                }
            } catch (UncheckedIOException e) {
                failure = e.getCause();
            } catch (IOException | InterruptedException | RuntimeException e) {
                failure = new IOException("the rings could not be read: " + e, e);
            }
        };
        Thread thread = new Thread(loop, name);
        thread.setDaemon(true);
        thread.start();
    }

    private void search() throws IOException {
        Set<RingOffer> offers = RingOffer.all();
        refused.retainAll(offers);
        Set<Long> pids = new HashSet<>();
        for (OpenRing ring : rings.values()) {
            if (!offers.contains(ring.offer) && !ring.offer.isHeld(ring.descriptor)) {
                retire(ring);
            }
        }
        for (RingOffer offer : offers) {
            pids.add(offer.pid());
            if (!rings.containsKey(offer) && !refused.contains(offer) && settings.follows.test(offer.pid())) {
                try {
                    open(offer);
                } catch (NoSuchFileException withdrawn) {
                    continue;
                } catch (AccessDeniedException e) {
                    refuse(offer, "the recorder may not look into that process. Run it as root, with CAP_SYS_PTRACE");
                } catch (IOException e) {
                    refuse(offer, String.valueOf(e.getMessage()));
                }
            }
        }
        told.retainAll(pids);
    }

    private void open(RingOffer offer) throws IOException {
        long siblings = rings.keySet().stream()
                .filter(other -> other.pid() == offer.pid())
                .count();
        if (rings.size() >= MOST_RINGS || siblings >= MOST_RINGS_OF_A_PROCESS) {
            throw new IOException("the recorder reads at most " + MOST_RINGS + " rings, and " + MOST_RINGS_OF_A_PROCESS
                    + " of one process");
        }
        RingProcess process = new RingProcess(offer.pid());
        Path descriptor = offer.descriptor();
        FileChannel file = offer.open(descriptor);
        try {
            RingReader reader = new RingReader(file, process, this::now);
            // The kernel ends this lock with the recorder, so the next one can take over from one that was killed.
            if (file.tryLock(0, 1, false) == null) {
                tell(offer, "another recorder is reading it. This one takes over when that one ends");
            } else {
                adopt(offer, descriptor, file, reader);
            }
        } finally {
            if (!rings.containsKey(offer)) {
                file.close();
            }
        }
    }

    private synchronized void adopt(RingOffer offer, Path descriptor, FileChannel file, RingReader reader)
            throws IOException {
        if (stopped.getCount() > 0) {
            int stream = streams.nextClearBit(0);
            try {
                for (RingTap.Factory factory : settings.taps) {
                    reader.tap(factory, offer.pid());
                }
                reader.turnOn(stream, settings.besideLttng ? RingReader.BESIDE_LTTNG : RingReader.ALL_EVENTS);
            } catch (IOException e) {
                reader.taps().forEach(IOUtils::closeQuietly);
                throw e;
            }
            streams.set(stream);
            rings.put(offer, new OpenRing(offer, descriptor, file, reader, stream));
            ringCount++;
        }
    }

    private void refuse(RingOffer offer, String reason) throws IOException {
        refused.add(offer);
        // A process that is ending fails in many ways, and none is worth a word.
        if (!told.contains(offer.pid()) && RingOffer.all().contains(offer)) {
            tell(offer, reason);
        }
    }

    private void tell(RingOffer offer, String reason) {
        if (told.add(offer.pid())) {
            settings.say.accept("the ring of process " + offer.pid() + " is not recorded: " + reason + ".");
        }
    }

    private synchronized void drain() throws IOException {
        if (stopped.getCount() > 0) {
            long began = now();
            rings.values().forEach(ring -> attempt(ring, reader -> reader.drain(tally)));
            tally.reached(began);
        }
    }

    /** Drains the rings, and then acts on the sink while no other thread does. It fails if the sink has failed. */
    public synchronized void drainThen(IORunnable action) throws IOException {
        requireNoFailure();
        drain();
        action.run();
    }

    private synchronized void retire(OpenRing ring) {
        attempt(ring, RingReader::turnOff);
        attempt(ring, reader -> reader.drainLast(tally));
        forget(ring);
    }

    /** Acts on a ring that is still open. An IOException is the ring's fault, and an unchecked one the sink's. */
    private void attempt(OpenRing ring, IOConsumer<RingReader> action) {
        try {
            if (rings.get(ring.offer) == ring) {
                action.accept(ring.reader);
            }
        } catch (IOException e) {
            refused.add(ring.offer);
            settings.say.accept(
                    "the ring of process " + ring.offer.pid() + " is no longer recorded: " + e.getMessage() + ".");
            forget(ring);
            Uncheck.run(() -> ring.reader.giveUp(tally));
        }
    }

    private void forget(OpenRing ring) {
        if (rings.remove(ring.offer, ring)) {
            streams.clear(ring.stream);
            ring.reader.taps().forEach(IOUtils::closeQuietly);
            IOUtils.closeQuietly(ring.file);
        }
    }

    /** Turns the rings off, and reads what is left in them. It fails if the sink has failed at any time. */
    public synchronized Totals stop() throws IOException {
        if (stopped.getCount() > 0) {
            List<OpenRing> last = List.copyOf(rings.values());
            try {
                drain();
                long end = now();
                stopped.countDown();
                last.forEach(ring -> attempt(ring, RingReader::turnOff));
                awaitTaps();
                last.forEach(ring -> attempt(ring, reader -> reader.drainLast(tally)));
                tally.reached(end);
            } catch (UncheckedIOException e) {
                failure = e.getCause();
            } finally {
                stopped.countDown();
                last.forEach(this::forget);
            }
        }
        requireNoFailure();
        return totals();
    }

    private void requireNoFailure() throws IOException {
        IOException failed = failure;
        if (failed != null) {
            throw failed;
        }
    }

    /** A runtime sends the end of its own trace only after it has seen that its ring is off. */
    private void awaitTaps() {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TAP_MILLIS);
        while (System.nanoTime() - end < 0 && rings.values().stream().anyMatch(Drainer::isSending)) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(DRAIN_MILLIS));
            rings.values().forEach(ring -> attempt(ring, reader -> reader.drain(tally)));
        }
    }

    private static boolean isSending(OpenRing ring) {
        return !ring.reader.taps().stream().allMatch(RingTap::isFinished) && ring.offer.isHeld(ring.descriptor);
    }

    public synchronized Totals totals() {
        return new Totals(ringCount, tally.events, tally.lost);
    }

    @Override
    public void close() throws IOException {
        if (stopped.getCount() > 0) {
            stop();
        }
    }

    /** Counts what goes to the sink, and keeps the sink's failures apart from those of rings. */
    private final class Tally implements RingSink {
        long events;
        long lost;

        @Override
        public void accept(RingEntry entry) {
            Uncheck.accept(sink::accept, entry);
            events += entry instanceof RingEntry.Event ? 1 : 0;
            lost += entry instanceof RingEntry.Loss loss ? loss.count() : 0;
        }

        @Override
        public void reached(long time) {
            Uncheck.run(() -> sink.reached(time));
        }
    }
}

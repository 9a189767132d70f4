package org.spanwake.engine.internal.analysis.syscalls;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** Finds how long one host's disk waits were behind background I/O: block requests that were issued for no span. */
final class BackgroundIo {
    /** Threads whose I/O may be a request's own: journals work for whoever syncs, and block workers for anyone. */
    private static final Pattern HELPER_THREADS = Pattern.compile("jbd2/|xfsaild/|btrfs-transacti|kworker/\\d+:\\d+H");

    /** Limits the search, or one hung block request would make every wait look through all that came after it. */
    private static final int MOST_SEARCHED = 4096;

    private final Host host;
    private final BlockRequests requests;
    private final IoPatterns patterns;
    /** The background block requests, in the order in which they were issued. */
    private final IntColumn ids = new IntColumn();

    /** For each of them, the latest completion among it and those before it. */
    private final LongColumn latestCompletion = new LongColumn();

    private final BitSet counted = new BitSet();
    private final Map<List<Object>, IoPattern> byIssuerAndDevice = new HashMap<>();

    BackgroundIo(Host host, IoPatterns patterns) {
        this.host = host;
        this.patterns = patterns;
        requests = host.kernel().blockRequests();
        BitSet helpers = new BitSet();
        for (KernelThread thread : host.kernel().threads()) {
            helpers.set(thread.index(), HELPER_THREADS.matcher(thread.name()).lookingAt());
        }
        long latest = Long.MIN_VALUE;
        for (int id = 0; id < requests.size(); id++) {
            int issuer = requests.issuer(id);
            if (issuer >= 0 && !helpers.get(issuer) && host.spanOn(issuer, requests.issued(id)) == Spans.NONE) {
                latest = Math.max(latest, requests.completed(id));
                ids.add(id);
                latestCompletion.add(latest);
            }
        }
    }

    /** Whether any background I/O that was issued before a block request is still in flight at a time. */
    boolean mayHold(int awaited, long time) {
        int last = Sorted.floor(ids.size(), ids::get, awaited - 1L);
        return last >= 0 && latestCompletion.get(last) > time;
    }

    /**
     * Charges a disk wait to the thread groups whose I/O was ahead of it. A group is charged while one of its block
     * requests is in flight on the same device, if that was issued before the one that ends the wait.
     */
    void addWait(PatternTotals.DiskWait wait, IntLongHashMap nanosByPattern) {
        int awaited = wait.blockRequest();
        int last = Sorted.floor(ids.size(), ids::get, awaited - 1L);
        int first = Math.max(last - MOST_SEARCHED, Sorted.floor(last + 1, latestCompletion::get, wait.start()) + 1);
        Map<IoPattern, Long> chargedUntil = new HashMap<>();
        for (int i = first; i <= last && requests.issued(ids.get(i)) < wait.end(); i++) {
            int other = ids.get(i);
            long to = Math.min(wait.end(), requests.completed(other));
            KernelThread issuer = host.kernel().threads().get(requests.issuer(other));
            if (to <= wait.start()
                    || !requests.device(other).equals(requests.device(awaited))
                    || wait.onPath().stream().anyMatch(thread -> thread == issuer)) {
                continue;
            }
            IoPattern pattern = pattern(issuer, requests.device(awaited));
            long from = Math.max(requests.issued(other), chargedUntil.getOrDefault(pattern, wait.start()));
            pattern.count += counted.get(i) ? 0 : 1;
            counted.set(i);
            if (to > from) {
                chargedUntil.put(pattern, to);
                nanosByPattern.addTo(pattern.index, to - from);
                String file = host.kernel().callFile(issuer, issuer.calls().entryAt(requests.issued(other)));
                if (!file.isEmpty()) {
                    pattern.nanosByFile.merge(file, to - from, Long::sum);
                }
            }
        }
    }

    private IoPattern pattern(KernelThread issuer, String device) {
        return byIssuerAndDevice.computeIfAbsent(List.of(issuer.index(), device), unused -> {
            String process = CallingThread.groupOf(issuer.processName());
            String group = CallingThread.groupOf(issuer.name());
            return patterns.get(
                    new IoPattern.Key(IoPattern.Kind.BACKGROUND_IO, host.name(), -1, process, device, group));
        });
    }
}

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

/** The block requests of one host that were issued for no span, and how long waits were behind them. */
final class BackgroundIo {
    /**
     * A journal works for whoever syncs, and the block layer's workers issue anyone's requests, a request's own too.
     */
    private static final Pattern FOR_OTHERS = Pattern.compile("jbd2/|xfsaild/|btrfs-transacti|kworker/\\d+:\\d+H");

    /** One request that hangs must not make every wait look through all since. */
    private static final int MAX_BACK = 4096;

    private final Host host;
    private final BlockRequests requests;
    private final IoPatterns patterns;
    private final IntColumn ids = new IntColumn();

    /** The latest completion of all up to each. */
    private final LongColumn reach = new LongColumn();

    private final BitSet counted = new BitSet();
    private final Map<List<Object>, IoPattern> byIssuerAndDevice = new HashMap<>();

    BackgroundIo(Host host, IoPatterns patterns) {
        this.host = host;
        this.patterns = patterns;
        requests = host.kernel().blockRequests();
        BitSet forOthers = new BitSet();
        host.kernel()
                .threads()
                .forEach(t ->
                        forOthers.set(t.index(), FOR_OTHERS.matcher(t.name()).lookingAt()));
        long latest = Long.MIN_VALUE;
        for (int id = 0; id < requests.size(); id++) {
            int issuer = requests.issuer(id);
            if (issuer >= 0
                    && !forOthers.get(issuer)
                    && host.owners().of(issuer).valueAt(requests.issued(id)) == Spans.NONE) {
                latest = Math.max(latest, requests.completed(id));
                ids.add(id);
                reach.add(latest);
            }
        }
    }

    /**
     * Adds to each thread group the part of a disk wait during which a request of its own was in flight on that device,
     * and had been issued before the one that ends the wait.
     */
    void addWait(PatternTotals.DiskWait wait, IntLongHashMap nanosByPattern) {
        int own = wait.blockRequest();
        int last = Sorted.floor(ids.size(), ids::get, own - 1L);
        int first = Math.max(last - MAX_BACK, Sorted.floor(last + 1, reach::get, wait.start()) + 1);
        Map<IoPattern, Long> covered = new HashMap<>();
        for (int i = first; i <= last && requests.issued(ids.get(i)) < wait.end(); i++) {
            int other = ids.get(i);
            long to = Math.min(wait.end(), requests.completed(other));
            KernelThread issuer = host.kernel().threads().get(requests.issuer(other));
            if (to <= wait.start()
                    || !requests.device(other).equals(requests.device(own))
                    || wait.onPath().stream().anyMatch(thread -> thread == issuer)) {
                continue;
            }
            IoPattern pattern = pattern(issuer, requests.device(own));
            long from = Math.max(requests.issued(other), covered.getOrDefault(pattern, wait.start()));
            pattern.count += counted.get(i) ? 0 : 1;
            counted.set(i);
            if (to > from) {
                covered.put(pattern, to);
                nanosByPattern.addTo(pattern.index, to - from);
                String file = host.kernel().callFile(issuer, issuer.calls().entryAt(requests.issued(other)));
                if (!file.isEmpty()) {
                    pattern.files.merge(file, to - from, Long::sum);
                }
            }
        }
    }

    private IoPattern pattern(KernelThread issuer, String device) {
        return byIssuerAndDevice.computeIfAbsent(
                List.of(issuer.index(), device),
                key -> patterns.get(new IoPattern.Key(
                        IoPattern.Kind.BACKGROUND_IO,
                        host.name(),
                        -1,
                        CallingThread.groupOf(issuer.processName()),
                        device,
                        CallingThread.groupOf(issuer.name()))));
    }
}

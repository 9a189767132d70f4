package org.spanwake.engine.internal.calls;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.LongColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.BlockRequests;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.Spans;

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
    void addWait(PathWalker piece, IntLongHashMap nanosByPattern) {
        int own = piece.lane().argument(piece.node());
        int last = Sorted.floor(ids.size(), ids::get, own - 1L);
        int first = Math.max(last - MAX_BACK, Sorted.floor(last + 1, reach::get, piece.start()) + 1);
        Map<IoPattern, Long> covered = new HashMap<>();
        for (int i = first; i <= last && requests.issued(ids.get(i)) < piece.end(); i++) {
            int other = ids.get(i);
            long to = Math.min(piece.end(), requests.completed(other));
            KernelThread issuer = host.kernel().threads().get(requests.issuer(other));
            if (to <= piece.start()
                    || !requests.device(other).equals(requests.device(own))
                    || isOnPath(issuer, piece)) {
                continue;
            }
            IoPattern pattern = pattern(issuer, requests.device(own));
            long from = Math.max(requests.issued(other), covered.getOrDefault(pattern, piece.start()));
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

    private static boolean isOnPath(KernelThread thread, PathWalker piece) {
        return IntStream.rangeClosed(0, piece.hops())
                .mapToObj(piece::laneAt)
                .anyMatch(lane -> lane.isThread() && lane.thread() == thread);
    }

    private IoPattern pattern(KernelThread issuer, String device) {
        return byIssuerAndDevice.computeIfAbsent(
                List.of(issuer.index(), device),
                key -> patterns.get(new IoPattern.Key(
                        IoPattern.Kind.BACKGROUND_IO,
                        host.name(),
                        -1,
                        Caller.groupOf(issuer.processName()),
                        device,
                        Caller.groupOf(issuer.name()))));
    }
}

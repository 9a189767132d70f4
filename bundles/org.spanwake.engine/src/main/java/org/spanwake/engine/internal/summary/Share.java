package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.Arrays;
import org.spanwake.engine.internal.analysis.Analysis;

/** The requests that one thread sums, by the group that each belongs to. */
final class Share {
    private final Analysis analysis;
    private final Blames blames;
    private final PathSums paths;

    private final IntObjectHashMap<Group> groups = new IntObjectHashMap<>();
    private final Examples examples = new Examples();

    /** By blame, the least time with which a request can still be an example. */
    private long[] thresholds = {};

    private record Group(Tally tally, IntLongHashMap blamed, LongArrayList queuedBefore) {}

    Share(Analysis analysis) {
        this.analysis = analysis;
        this.blames = new Blames(analysis.graph());
        this.paths = new PathSums(analysis.graph(), blames);
    }

    void add(int request, int groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            group = new Group(new Tally(), new IntLongHashMap(), new LongArrayList());
            groups.put(groupId, group);
        }
        Sums sums = paths.of(request);
        group.tally().add(sums);
        for (int i = 0; i < sums.blameCount; i++) {
            int blame = sums.blames[i];
            long nanos = sums.blamedNanos[i];
            group.blamed().addTo(blame, nanos);
            thresholds = blame < thresholds.length ? thresholds : Arrays.copyOf(thresholds, 2 * blame + 1);
            if (nanos >= thresholds[blame]) {
                thresholds[blame] = examples.offer(blames.get(blame), request, nanos);
            }
        }
        long queued = analysis.arrivals().queuedBefore(request);
        if (queued >= 0) {
            group.queuedBefore().add(queued);
        }
    }

    Examples examples() {
        return examples;
    }

    /** Adds this share of a group to a tally, and to the times that its requests queued before their spans. */
    void addTo(int groupId, Tally tally, LongArrayList queuedBefore) {
        Group group = groups.get(groupId);
        if (group != null) {
            tally.addAll(group.tally());
            for (IntLongCursor blamed : group.blamed()) {
                tally.blames.merge(blames.get(blamed.key), blamed.value, Long::sum);
            }
            queuedBefore.addAll(group.queuedBefore());
        }
    }
}

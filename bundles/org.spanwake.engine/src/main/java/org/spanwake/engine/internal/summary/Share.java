package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Blames;
import org.spanwake.engine.internal.path.Occupants;

/** The requests that one thread sums, by the group that each belongs to. */
final class Share {
    private final Analysis analysis;
    private final Blames blames;
    private final PathSums paths;

    private final IntObjectHashMap<Group> groups = new IntObjectHashMap<>();
    private final Examples examples = new Examples();

    /** By the number of a blame. */
    private final IntObjectHashMap<Candidate> candidates = new IntObjectHashMap<>();

    private final Map<Blame, Candidate> byPlainBlame = new HashMap<>();

    /** The current request's time under one plain blame. */
    private static final class Candidate {
        final Blame blame;
        long nanos;

        /** The least time with which a request can still be an example. */
        long threshold;

        Candidate(Blame blame) {
            this.blame = blame;
        }
    }

    private record Group(Tally tally, IntLongHashMap blamed, LongArrayList queuedBefore, LongArrayList withQueue) {}

    Share(Analysis analysis, Occupants occupants) {
        this.analysis = analysis;
        this.blames = new Blames(analysis.graph(), occupants);
        this.paths = new PathSums(analysis.graph(), blames);
    }

    void add(int request, int groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            group = new Group(new Tally(), new IntLongHashMap(), new LongArrayList(), new LongArrayList());
            groups.put(groupId, group);
        }
        Sums sums = paths.of(request);
        group.tally().add(sums);
        for (int i = 0; i < sums.blameCount; i++) {
            group.blamed().addTo(sums.blames[i], sums.blamedNanos[i]);
            candidate(sums.blames[i]).nanos += sums.blamedNanos[i];
        }
        for (int i = 0; i < sums.blameCount; i++) {
            Candidate candidate = candidate(sums.blames[i]);
            if (candidate.nanos > 0 && candidate.nanos >= candidate.threshold) {
                candidate.threshold = examples.offer(candidate.blame, request, candidate.nanos);
            }
            candidate.nanos = 0;
        }
        long queued = analysis.arrivals().queuedBefore(request);
        if (queued >= 0) {
            group.queuedBefore().add(queued);
            group.withQueue().add(queued + analysis.spans().duration(request));
        }
    }

    private Candidate candidate(int blame) {
        Candidate candidate = candidates.get(blame);
        if (candidate == null) {
            candidate = byPlainBlame.computeIfAbsent(blames.get(blame).plain(), Candidate::new);
            candidates.put(blame, candidate);
        }
        return candidate;
    }

    Examples examples() {
        return examples;
    }

    /** Adds this share of a group to a tally, and to the times that its requests queued before their spans. */
    void addTo(int groupId, Tally tally, LongArrayList queuedBefore, LongArrayList withQueue) {
        Group group = groups.get(groupId);
        if (group != null) {
            tally.addAll(group.tally());
            for (IntLongCursor blamed : group.blamed()) {
                tally.blames.merge(blames.get(blamed.key), blamed.value, Long::sum);
            }
            queuedBefore.addAll(group.queuedBefore());
            withQueue.addAll(group.withQueue());
        }
    }
}

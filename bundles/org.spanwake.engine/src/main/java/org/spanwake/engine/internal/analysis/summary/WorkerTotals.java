package org.spanwake.engine.internal.analysis.summary;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.CpuOccupants;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.totals.BlameTotals;

/** The requests that one thread sums, by the group that each belongs to. */
final class WorkerTotals {
    private final Analysis analysis;
    private final BlameClassifier blames;
    private final PathAggregator<BlameTotals> paths;

    private final IntObjectHashMap<Group> groups = new IntObjectHashMap<>();

    /** By the number of a blame. */
    private final IntObjectHashMap<Candidate> candidates = new IntObjectHashMap<>();

    private final Map<Blame, Candidate> byPlainBlame = new HashMap<>();

    /** The current request's time under one plain blame. */
    private static final class Candidate {
        final WorstRequests worst = new WorstRequests();
        long nanos;
    }

    private record Group(
            GroupTotals tally, IntLongHashMap blamed, LongArrayList queuedBefore, LongArrayList withQueue) {}

    WorkerTotals(Analysis analysis, CpuOccupants occupants) {
        this.analysis = analysis;
        this.blames = new BlameClassifier(analysis.graph(), occupants);
        this.paths = new PathAggregator<>(analysis.graph(), () -> new BlameTotals(blames));
    }

    void add(int request, int groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            group = new Group(new GroupTotals(), new IntLongHashMap(), new LongArrayList(), new LongArrayList());
            groups.put(groupId, group);
        }
        BlameTotals sums = paths.sum(request);
        group.tally().addRequest(sums, sums.flags(analysis.spans(), request));
        for (int i = 0; i < sums.size(); i++) {
            group.blamed().addTo(sums.blame(i), sums.nanos(i));
            candidate(sums.blame(i)).nanos += sums.nanos(i);
        }
        for (int i = 0; i < sums.size(); i++) {
            Candidate candidate = candidate(sums.blame(i));
            if (candidate.nanos > 0) {
                candidate.worst.offer(request, candidate.nanos);
            }
            candidate.nanos = 0;
        }
        long queued = analysis.queued().get(request);
        if (queued >= 0) {
            group.queuedBefore().add(queued);
            group.withQueue().add(queued + analysis.spans().duration(request));
        }
    }

    private Candidate candidate(int blame) {
        Candidate candidate = candidates.get(blame);
        if (candidate == null) {
            candidate = byPlainBlame.computeIfAbsent(blames.get(blame).plain(), plain -> new Candidate());
            candidates.put(blame, candidate);
        }
        return candidate;
    }

    void addExamplesTo(Map<Blame, WorstRequests> examples) {
        byPlainBlame.forEach((blame, candidate) -> examples.merge(blame, candidate.worst, WorstRequests::addAll));
    }

    /** Adds this share of a group to a tally, and to the times that its requests queued before their spans. */
    void addTo(int groupId, GroupTotals tally, LongArrayList queuedBefore, LongArrayList withQueue) {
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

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

/** Holds one worker thread's part of a summary: the totals of its requests, by {@link RequestRanking#groups}. */
final class WorkerTotals {
    private final Analysis analysis;
    private final BlameClassifier classifier;
    private final PathAggregator<BlameTotals> aggregator;

    private final IntObjectHashMap<Group> groups = new IntObjectHashMap<>();

    /** Finds the entry of {@link #byPlainBlame} by the number of a full blame. */
    private final IntObjectHashMap<BlameExamples> byBlameNumber = new IntObjectHashMap<>();

    private final Map<Blame, BlameExamples> byPlainBlame = new HashMap<>();

    /** The worst requests of one plain blame, and the current request's time under it. */
    private static final class BlameExamples {
        final WorstRequests worst = new WorstRequests();
        long nanos;
    }

    /** The totals of one group. Its blames are kept by number until {@link #addTo} merges it. */
    private record Group(
            GroupTotals totals, IntLongHashMap byBlame, LongArrayList queuedBefore, LongArrayList withQueue) {}

    WorkerTotals(Analysis analysis, CpuOccupants occupants) {
        this.analysis = analysis;
        this.classifier = new BlameClassifier(analysis.graph(), occupants, analysis.stacks());
        this.aggregator = new PathAggregator<>(analysis.graph(), () -> new BlameTotals(classifier));
    }

    void add(int request, int groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            group = new Group(new GroupTotals(), new IntLongHashMap(), new LongArrayList(), new LongArrayList());
            groups.put(groupId, group);
        }
        BlameTotals sums = aggregator.sum(request);
        group.totals().addRequest(sums, sums.flags(analysis.spans(), request));
        for (int i = 0; i < sums.size(); i++) {
            group.byBlame().addTo(sums.blame(i), sums.nanos(i));
            examplesOf(sums.blame(i)).nanos += sums.nanos(i);
        }
        for (int i = 0; i < sums.size(); i++) {
            BlameExamples entry = examplesOf(sums.blame(i));
            if (entry.nanos > 0) {
                entry.worst.offer(request, entry.nanos);
            }
            entry.nanos = 0;
        }
        long queued = analysis.queued().get(request);
        if (queued >= 0) {
            group.queuedBefore().add(queued);
            group.withQueue().add(queued + analysis.spans().duration(request));
        }
    }

    private BlameExamples examplesOf(int blame) {
        BlameExamples entry = byBlameNumber.get(blame);
        if (entry == null) {
            entry = byPlainBlame.computeIfAbsent(classifier.get(blame).plain(), plain -> new BlameExamples());
            byBlameNumber.put(blame, entry);
        }
        return entry;
    }

    void addExamplesTo(Map<Blame, WorstRequests> examples) {
        byPlainBlame.forEach((blame, entry) -> examples.merge(blame, entry.worst, WorstRequests::addAll));
    }

    /** Merges this worker's part of a group into its totals, its queueing times and its latencies with queueing. */
    void addTo(int groupId, GroupTotals totals, LongArrayList queuedBefore, LongArrayList withQueue) {
        Group group = groups.get(groupId);
        if (group != null) {
            totals.addAll(group.totals());
            for (IntLongCursor blame : group.byBlame()) {
                totals.add(classifier.get(blame.key), blame.value);
            }
            queuedBefore.addAll(group.queuedBefore());
            withQueue.addAll(group.withQueue());
        }
    }
}

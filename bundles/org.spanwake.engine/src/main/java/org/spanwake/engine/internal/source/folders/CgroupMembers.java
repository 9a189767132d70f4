package org.spanwake.engine.internal.source.folders;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** Finds the threads of one cgroup, from the ids that its rows in {@code cgroups.csv} list. */
final class CgroupMembers {
    private final NavigableSet<Long> sampleTimes = new TreeSet<>();
    private final Ids pids = new Ids();
    private final Ids tids = new Ids();

    /** The ids of one column, each with the first and the last time that it was listed. */
    private static final class Ids {
        private final Map<Integer, LongSummaryStatistics> listed = new HashMap<>();
        private List<LongSummaryStatistics> current = List.of();

        /** An empty cell repeats the last list. */
        void add(long time, String cell) {
            if (!cell.isBlank()) {
                current = Stream.of(cell.strip().split(" +"))
                        .map(id -> listed.computeIfAbsent(Integer.valueOf(id), unused -> new LongSummaryStatistics()))
                        .toList();
            }
            current.forEach(times -> times.accept(time));
        }

        /** Ids are reused, so one counts only if it was listed while its thread lived. */
        boolean has(int id, long born, long died) {
            LongSummaryStatistics times = listed.get(id);
            return times != null && times.getMin() <= died && times.getMax() >= born;
        }
    }

    void add(long time, String pidCell, String tidCell) {
        sampleTimes.add(time);
        pids.add(time, pidCell);
        tids.add(time, tidCell);
    }

    /** The indexes of the members. A thread that lived only between two samples was where its creator was. */
    BitSet among(List<KernelThread> threads) {
        BitSet members = new BitSet();
        for (KernelThread thread : threads) {
            Long sample = sampleTimes.ceiling(thread.born());
            boolean member;
            if (sample != null && sample <= thread.died()) {
                member = tids.listed.isEmpty()
                        ? pids.has(thread.process().pid(), thread.born(), thread.died())
                        : tids.has(thread.tid(), thread.born(), thread.died());
            } else if (thread.creator() >= 0) {
                member = members.get(thread.creator());
            } else {
                member = pids.listed.containsKey(thread.process().pid());
            }
            members.set(thread.index(), member);
        }
        return members;
    }
}

package org.spanwake.engine.internal.analysis.findings;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.analysis.syscalls.IoPattern;
import org.spanwake.engine.internal.analysis.syscalls.IoPatterns;
import org.spanwake.engine.internal.analysis.syscalls.PatternCost;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.text.Words;

/** Makes findings of the patterns of I/O. They take another pass over the trace, so they are made only on request. */
public final class IoFindings {
    private final Summary summary;
    private final List<IoPattern> patterns;

    private IoFindings(Summary summary, List<IoPattern> patterns) {
        this.summary = summary;
        this.patterns = patterns;
    }

    /** Reads the calls, and also hands each to {@code other}, which thereby needs no pass of its own. */
    public static IoFindings read(SyscallReader calls, Summary summary, Consumer<Syscall> other, Progress progress)
            throws IOException {
        return new IoFindings(summary, IoPatterns.find(calls, summary, other, progress));
    }

    /** The worst few of each kind, whether or not any request waits for them, with the most costly first. */
    public List<Finding> all() {
        return findings(pattern -> true);
    }

    /** The findings of only those patterns that cost some operation a noticeable share of its time. */
    Stream<Finding> costly() {
        return findings(pattern -> costs(pattern).anyMatch(IoFindings::isNoticeable)).stream();
    }

    private List<Finding> findings(Predicate<IoPattern> wanted) {
        List<IoPattern> worstFirst = patterns.stream()
                .filter(pattern -> isFrequent(pattern) && wanted.test(pattern))
                .sorted(Comparator.comparingLong(IoFindings::lost)
                        .thenComparingLong(IoPattern::nanos)
                        .reversed())
                .toList();
        Map<IoPattern.Kind, Integer> countByKind = new EnumMap<>(IoPattern.Kind.class);
        List<Finding> findings = new ArrayList<>();
        for (IoPattern pattern : worstFirst) {
            if (countByKind.merge(pattern.key().kind(), 1, Integer::sum) <= Impact.NAMED) {
                findings.add(finding(pattern));
            }
        }
        return findings;
    }

    private static long lost(IoPattern pattern) {
        return pattern.costs().mapToLong(PatternCost::nanos).sum();
    }

    private boolean isFrequent(IoPattern pattern) {
        return switch (pattern.key().kind()) {
            case BACKGROUND_IO -> costs(pattern).anyMatch(IoFindings::makesSpikes);
            case REOPEN_TO_SYNC -> pattern.count() >= FindingThresholds.LEAST_REOPENS;
            case SYNC_PER_WRITE ->
                pattern.count() >= FindingThresholds.LEAST_SYNCS
                        && pattern.count() >= FindingThresholds.SMALL_SYNCS * pattern.syncs();
            case TINY_READS, TINY_WRITES -> pattern.count() >= FindingThresholds.LEAST_TINY_CALLS;
            case FAILING_CALL -> pattern.count() >= FindingThresholds.LEAST_FAILURES;
        };
    }

    /** A pattern's costs to the operations that are large enough to raise a finding. */
    private Stream<PatternCost> costs(IoPattern pattern) {
        return pattern.costs().filter(cost -> Impact.isLargeEnough(summary, cost.operation()));
    }

    private static boolean isNoticeable(PatternCost cost) {
        return Words.share(cost.nanos(), cost.operation().all().nanos()) >= FindingThresholds.SLIGHT_IO;
    }

    /** Whether a cost explains why the requests that bear it are slower than the rest, or makes the tail. */
    private static boolean makesSpikes(PatternCost cost) {
        if (cost.requests() < FindingThresholds.MIN_SLOW) {
            return false;
        } else if (cost.otherRequests() >= FindingThresholds.MIN_SLOW) {
            long with = cost.latency() / cost.requests();
            long without = cost.meanLatencyOfOthers();
            if (with >= FindingThresholds.IO_SPIKE * without
                    && cost.nanos() / cost.requests() >= FindingThresholds.NOTABLE_IN_TAIL * (with - without)) {
                return true;
            }
        }
        Operation operation = cost.operation();
        long perSlowRequest = operation.slow().meanPerRequest(cost.slow());
        return Impact.makesTail(operation, perSlowRequest - operation.typical().meanPerRequest(cost.typical()));
    }

    private Finding finding(IoPattern pattern) {
        IoPattern.Key key = pattern.key();
        String who = (key.process().isEmpty() ? "A process" : key.process())
                + (key.pid() < 0 ? "" : " (pid " + key.pid() + ")")
                + onHost(key);
        String file = key.place();
        String times = Words.count(pattern.count(), "time");
        String each = Words.size(pattern.bytes() / pattern.count());
        return switch (key.kind()) {
            case BACKGROUND_IO -> background(pattern);
            case REOPEN_TO_SYNC ->
                finding(
                        pattern,
                        "reopen-to-sync",
                        who + " opened " + file + " again " + times + " while it had it open, only to sync it",
                        "Of the " + Words.duration(pattern.nanos()) + " in these calls, opening and closing took "
                                + Words.duration(pattern.nanosBesideSync()) + "; the rest is the syncs themselves.",
                        "Sync the descriptor that is already open.");
            case SYNC_PER_WRITE ->
                finding(
                        pattern,
                        "sync-per-write",
                        who + " synced " + file + " after a small write " + times,
                        Words.number(pattern.count()) + " of the file's " + Words.count(pattern.syncs(), "sync")
                                + " each made " + each + " durable on average, and together took "
                                + Words.duration(pattern.nanos()) + ".",
                        "Let several writes share one sync, as a group commit does.");
            case TINY_READS, TINY_WRITES -> {
                boolean reads = key.kind() == IoPattern.Kind.TINY_READS;
                yield finding(
                        pattern,
                        "tiny-io",
                        who + " made " + Words.count(pattern.count(), reads ? "tiny read" : "tiny write")
                                + (reads ? " of " : " to ") + file,
                        "They came several in a row, moved " + each + " each on average, and together took "
                                + Words.duration(pattern.nanos()) + ".",
                        reads ? "Read through a buffer." : "Write through a buffer, or gather the pieces with writev.");
            }
            case FAILING_CALL ->
                finding(
                        pattern,
                        "failing-call",
                        who + " failed " + times + " in " + key.what() + (file.isEmpty() ? "" : " on " + file),
                        "The failed calls together took " + Words.duration(pattern.nanos()) + ".",
                        key.what().endsWith("EAGAIN")
                                ? "Wait with poll or epoll until the descriptor is ready."
                                : "Mend the cause, or remember the failure and do not ask again.");
        };
    }

    private String onHost(IoPattern.Key key) {
        return summary.analysis().graph().hosts().size() == 1 ? "" : " on " + key.host();
    }

    private Finding background(IoPattern pattern) {
        IoPattern.Key key = pattern.key();
        PatternCost cost = costs(pattern)
                .filter(IoFindings::makesSpikes)
                .max(Comparator.comparingLong(PatternCost::nanos))
                .orElseThrow();
        String others = cost.otherRequests() == 0
                ? ""
                : ", and the other " + Words.number(cost.otherRequests()) + " took "
                        + Words.duration(cost.meanLatencyOfOthers());
        List<String> files = pattern.files();
        String named = files.stream().limit(Impact.NAMED).collect(Collectors.joining(", "))
                + (files.size() > Impact.NAMED ? " and " + (files.size() - Impact.NAMED) + " more" : "");
        return finding(
                pattern,
                "background-io",
                Words.count(pattern.count(), "block request") + " of " + key.what()
                        + (key.process().equals(key.what()) ? "" : " in " + key.process()) + onHost(key)
                        + (files.isEmpty() ? "" : ", for " + named + ",")
                        + " held up requests in the queue of " + key.place(),
                "Those threads worked for no request. In " + cost.operation().label() + ", the "
                        + Words.count(cost.requests(), "request") + " behind them took "
                        + Words.duration(cost.latency() / cost.requests()) + " on average" + others
                        + Impact.contrast("", cost.operation(), cost.slow(), cost.typical()) + ".",
                "Limit the rate of the background I/O, lower its I/O priority, or move it to another device.");
    }

    private Finding finding(IoPattern pattern, String id, String sentence, String explanation, String advice) {
        long lost = lost(pattern);
        double share = Words.share(lost, summary.all().nanos());
        long lostBySlow = pattern.costs().mapToLong(PatternCost::slow).sum();
        double tail = Words.share(lostBySlow, summary.slow().nanos());
        Finding.Severity severity = Finding.Severity.of(share, tail);
        String cost = ", which cost " + Words.duration(lost) + " on critical paths (" + Words.percent(share)
                + " of all request time).";
        if (lost == 0) {
            cost = summary.operations().isEmpty() ? "." : ", off every request's critical path.";
        }
        String caveat = pattern.isUncertain() ? " Events are missing, so the file may be another." : "";
        List<Integer> examples = pattern.worstRequests();
        return new Finding(id, severity, sentence + cost, explanation + caveat, advice, lost, tail, examples);
    }
}

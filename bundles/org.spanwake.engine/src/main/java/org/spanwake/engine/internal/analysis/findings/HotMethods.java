package org.spanwake.engine.internal.analysis.findings;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.RunningStacks;

/**
 * Finds the methods in which an operation's outliers compute for longer than its other requests.
 *
 * <p>A method's time includes what it calls, and goes to the innermost method that explains enough by itself. All of
 * the others' time that no stack speaks for is taken to be in the method, so a lack of samples never makes one stand
 * out.
 */
final class HotMethods {
    /** Each group is judged by this many of its requests at most, taken evenly by their rank. */
    private static final int MOST_REQUESTS = 200;

    /** A method, and its mean time in a slow request and in another. */
    private record Hot(CodeFrame method, long slow, long other) {}

    /** The stacks of some requests, and how many those are. */
    private record Group(RunningStacks stacks, int requests) {}

    private final Stacks stacks;
    private final Group slow;
    private final Group others;
    private final Map<String, CodeFrame> methods = new HashMap<>();
    private final List<Hot> hot;

    HotMethods(Analysis analysis, Operation operation) {
        stacks = analysis.stacks();
        IntColumn requests = operation.requests();
        int firstOutlier = requests.size() - (int) operation.outliers().requests();
        slow = group(analysis, requests, firstOutlier, requests.size());
        others = group(analysis, requests, 0, firstOutlier);
        Set<String> enough = new HashSet<>();
        standingOut(stack -> functions(stack).distinct()).forEach(one -> enough.add(one.method.function()));
        hot = standingOut(stack -> functions(stack).filter(enough::contains).limit(1));
    }

    private Group group(Analysis analysis, IntColumn requests, int from, int to) {
        int count = Math.min(MOST_REQUESTS, to - from);
        int[] chosen = new int[count];
        Arrays.setAll(chosen, i -> requests.get(from + (int) ((2L * i + 1) * (to - from) / (2 * count))));
        return new Group(RunningStacks.of(analysis.graph(), stacks, chosen), count);
    }

    /** A stack's methods of the application, the innermost first; or all its methods if it has none of those. */
    private Stream<String> functions(int stack) {
        boolean hasOwn = stacks.applicationFrame(stack) != null;
        List<CodeFrame> frames = stacks.table().frames(stack);
        frames.removeIf(frame -> hasOwn && !stacks.isApplication(frame));
        frames.forEach(frame -> methods.putIfAbsent(frame.function(), frame));
        return frames.stream().map(CodeFrame::function);
    }

    /** The methods that explain enough, the worst first, if each stack's time goes to those that a function gives. */
    private List<Hot> standingOut(IntFunction<Stream<String>> credited) {
        Map<String, Long> witnesses = totals(slow.stacks.witnesses, credited);
        Map<String, Long> ofOthers = totals(others.stacks.byStack, credited);
        long extra = slow.stacks.nanos() / slow.requests - others.stacks.nanos() / others.requests;
        long unseen = others.stacks.unknown() / others.requests;
        return Amounts.largestFirst(totals(slow.stacks.byStack, credited)).entrySet().stream()
                .filter(entry -> witnesses.getOrDefault(entry.getKey(), 0L) >= FindingThresholds.MIN_SAMPLES)
                .map(entry -> new Hot(
                        requireNonNull(methods.get(entry.getKey())),
                        entry.getValue() / slow.requests,
                        ofOthers.getOrDefault(entry.getKey(), 0L) / others.requests))
                .filter(one -> one.slow - one.other - unseen >= FindingThresholds.HOT_METHOD_SHARE * extra)
                .toList();
    }

    private static Map<String, Long> totals(IntLongHashMap byStack, IntFunction<Stream<String>> credited) {
        Map<String, Long> totals = new TreeMap<>();
        for (IntLongCursor amount : byStack) {
            long value = amount.value;
            credited.apply(amount.key).forEach(function -> totals.merge(function, value, Long::sum));
        }
        return totals;
    }

    boolean isEmpty() {
        return hot.isEmpty();
    }

    /** A clause for the headline, such as ", mostly in Store.checksum"; empty if no method stands out. */
    String clause() {
        if (hot.isEmpty()) {
            return "";
        }
        boolean mostly = 2 * hot.get(0).slow * slow.requests > slow.stacks.nanos();
        return mostly
                ? ", mostly in " + hot.get(0).method.name()
                : ", partly in "
                        + hot.stream()
                                .limit(Impact.NAMED)
                                .map(one -> one.method.name())
                                .collect(Collectors.joining(" and "));
    }

    /** Sentences for the explanation, with a leading space. */
    String sentences() {
        long samples = slow.stacks.samples();
        String basis = Words.count(samples, "sample") + ", which " + (samples == 1 ? "speaks" : "speak") + " for "
                + Words.percent(slow.stacks.nanos() - slow.stacks.unknown(), slow.stacks.nanos())
                + " of their computing";
        if (!hot.isEmpty()) {
            return hot.stream().limit(Impact.NAMED).map(HotMethods::sentence).collect(Collectors.joining())
                    + " That rests on " + basis + ".";
        } else if (samples < FindingThresholds.MIN_SAMPLES / FindingThresholds.HOT_METHOD_SHARE
                || 2 * slow.stacks.unknown() > slow.stacks.nanos()) {
            return " There are too few samples to name the code: the slow requests have "
                    + (samples == 0 ? "none" : basis) + ".";
        }
        return " No method stands out in the slow requests' " + basis + ".";
    }

    private static String sentence(Hot one) {
        return " " + one.method.name() + " takes " + Words.duration(one.slow) + " of a slow request, and "
                + (one.other == 0 ? "was not seen in the others." : Words.duration(one.other) + " of another.");
    }
}

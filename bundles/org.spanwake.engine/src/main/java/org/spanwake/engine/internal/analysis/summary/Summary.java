package org.spanwake.engine.internal.analysis.summary;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.store.Row;

/**
 * The latency of a recording's requests, and where their time went.
 *
 * @param operations by their total time, largest first
 * @param examples for each {@link Blame#plain} blame, the requests that it cost most
 * @param slowest the roots of the slowest whole requests, slowest first
 * @param cutRequests how many requests lack a start or an end, and so are in no other figure
 * @param explanations a cache for {@link #explanation}; an index keeps those of the slowest requests
 * @param covers the spans of the requests that it was asked to sum
 */
public record Summary(
        Analysis analysis,
        List<Operation> operations,
        GroupTotals all,
        GroupTotals slow,
        Map<Blame, WorstRequests> examples,
        List<Integer> slowest,
        long cutRequests,
        Map<Integer, RequestExplanation> explanations,
        IntPredicate covers) {
    /** Saves a summary of all requests. */
    public void save(Row row) {
        row.putRows("operation", operations, Operation::save).put("cut_requests", cutRequests);
        all.save(row.nested("all"));
        slow.save(row.nested("slow"));
        row.putRows("example", examples.entrySet(), (example, to) -> {
            example.getKey().save(to);
            example.getValue().save(to);
        });
        row.putRows("slowest", slowest, (request, to) -> explanation(request).save(to.put("root", request)));
    }

    public static Summary load(Row row, Analysis analysis) {
        Map<Blame, WorstRequests> examples = new HashMap<>();
        row.rows("example", from -> examples.put(Blame.load(from), WorstRequests.load(from)));
        Map<Integer, RequestExplanation> slowest = new LinkedHashMap<>();
        row.rows("slowest", from -> slowest.put(from.integer("root"), RequestExplanation.load(from)));
        return new Summary(
                analysis,
                row.rows("operation", Operation::load),
                GroupTotals.load(row.nested("all")),
                GroupTotals.load(row.nested("slow")),
                examples,
                List.copyOf(slowest.keySet()),
                row.number("cut_requests"),
                slowest,
                Summarizer.ALL);
    }

    /** The roots of the few requests that the wanted blames cost most. The test is given {@link Blame#plain} blames. */
    public List<Integer> worstRequests(Predicate<Blame> wanted) {
        return examples.entrySet().stream()
                .filter(example -> wanted.test(example.getKey()))
                .map(Map.Entry::getValue)
                .collect(WorstRequests::new, WorstRequests::addAll, WorstRequests::addAll)
                .requests();
    }

    /** Explains what a request's time went on. Thread-safe. */
    public RequestExplanation explanation(int request) {
        synchronized (explanations) {
            if (!explanations.containsKey(request) && slowest.contains(request)) {
                // A caller that asks for one of the slowest will ask for the others, so explain them all in parallel.
                explanations.putAll(slowest.parallelStream()
                        .collect(Collectors.toMap(one -> one, one -> RequestExplanation.of(analysis, one))));
            }
            return explanations.computeIfAbsent(request, unused -> RequestExplanation.of(analysis, request));
        }
    }

    public long spanCount() {

        return covers == Summarizer.ALL
                ? analysis.spans().size()
                : analysis.tree().inOrder().filter(covers).count();
    }
}

package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.analysis.Analysis;

/**
 * The latency of a recording's requests.
 *
 * @param operations by their total time, largest first
 * @param slowest the roots of the slowest whole requests, slowest first
 * @param cutRequests how many requests lack a start or an end, and so are in no other figure
 * @param accounts those that have been asked for, which an index keeps
 * @param covers which requests it was asked to sum
 */
public record Summary(
        Analysis analysis,
        List<Operation> operations,
        Tally all,
        Tally slow,
        Examples examples,
        List<Integer> slowest,
        long cutRequests,
        Map<Integer, Account> accounts,
        IntPredicate covers) {
    /** What an index keeps of a summary of all requests. */
    public record Figures(
            List<Operation> operations,
            Tally all,
            Tally slow,
            Examples examples,
            List<Integer> slowest,
            long cutRequests,
            Map<Integer, Account> accounts)
            implements Serializable {
        public Summary of(Analysis analysis) {
            return new Summary(
                    analysis, operations, all, slow, examples, slowest, cutRequests, accounts, Summarizer.ALL);
        }
    }

    public Figures figures() {
        return new Figures(operations, all, slow, examples, slowest, cutRequests, accounts);
    }

    public Account account(int request) {
        synchronized (accounts) {
            if (!accounts.containsKey(request) && slowest.contains(request)) {
                // Whoever asks for one of these wants them all.
                accounts.putAll(slowest.parallelStream()
                        .collect(Collectors.toMap(one -> one, one -> Account.of(analysis.graph(), one))));
            }
            return accounts.computeIfAbsent(request, unused -> Account.of(analysis.graph(), request));
        }
    }

    public long spanCount() {
        return covers == Summarizer.ALL
                ? analysis.spans().size()
                : analysis.tree()
                        .inOrder()
                        .map(analysis.tree()::root)
                        .filter(covers)
                        .count();
    }
}

package org.spanwake.engine.internal.findings;

import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Blame;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.text.Words;

/** What some of the blames cost, and whether that is worth a finding. */
record Impact(Summary summary, Predicate<Blame> blames) {
    /** The share of an operation's time from which a delay is usually reported. */
    static final double NOTABLE = 0.1;
    /** The share of the gap between slow and typical requests from which a delay is reported. */
    static final double NOTABLE_IN_TAIL = 0.3;
    /** An operation with less than this share of all time raises no finding by itself. */
    static final double NEGLIGIBLE = 0.01;
    /** With fewer requests, the slowest tenth is a single one, which may be chance. */
    static final int MIN_SLOW = 2;

    static final double CRITICAL = 0.4;
    static final int NAMED = 3;

    static Impact of(Summary summary, Delay delay) {
        return new Impact(summary, blame -> blame.delay() == delay);
    }

    /** An impact for each of the worst culprits of a delay. */
    static Stream<Map.Entry<String, Impact>> byCulprit(Summary summary, Delay delay) {
        return summary.all().culprits(delay).keySet().stream()
                .limit(NAMED)
                .map(culprit -> Map.entry(culprit, new Impact(summary, new Blame(delay, culprit)::equals)));
    }

    long nanos() {
        return in(summary.all());
    }

    private long in(Tally tally) {
        return tally.blamedOn(blames);
    }

    private double share(Tally tally) {
        return Words.share(in(tally), tally.nanos());
    }

    /** Whether it takes at least {@code leastShare} of some operation's time, or makes some operation's tail. */
    boolean matters(double leastShare) {
        return summary.operations().stream()
                .filter(operation ->
                        Words.share(operation.all().nanos(), summary.all().nanos()) >= NEGLIGIBLE)
                .anyMatch(operation -> share(operation.all()) >= leastShare || makesTail(operation));
    }

    private boolean makesTail(Operation operation) {
        return operation.hasTail()
                && operation.slow().requests() >= MIN_SLOW
                && operation.excess(this::in) >= NOTABLE_IN_TAIL * operation.excess(Tally::nanos);
    }

    /** Such as "310 ms (34% of all request time)". */
    String amount() {
        return Words.duration(nanos()) + " (" + Words.percent(share(summary.all())) + " of all request time)";
    }

    /** The worst few culprits of a delay, with their shares of this impact. */
    String culprits(Delay delay) {
        return summary.all().culprits(delay).entrySet().stream()
                .limit(NAMED)
                .map(entry -> entry.getKey() + " (" + Words.percent(Words.share(entry.getValue(), nanos())) + ")")
                .collect(Collectors.joining(", "));
    }

    /** The finding, if this impact {@link #matters}. */
    Stream<Finding> report(double leastShare, String id, String sentence, String explanation, String advice) {
        return matters(leastShare) ? Stream.of(finding(id, sentence, explanation, advice)) : Stream.empty();
    }

    Finding finding(String id, String sentence, String explanation, String advice) {
        double tail = share(summary.slow());
        return new Finding(
                id,
                Math.max(tail, share(summary.all())) >= CRITICAL ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                sentence,
                explanation + " It makes up " + Words.percent(tail) + " of the time of the slowest requests"
                        + contrast(),
                advice,
                nanos(),
                tail,
                summary.examples().of(blames));
    }

    private String contrast() {
        return summary.operations().stream()
                .max(Comparator.comparingLong(operation -> in(operation.all())))
                .map(worst -> "; in " + worst.label() + ", a slow request loses "
                        + Words.duration(worst.slow().each(in(worst.slow()))) + " to it and a typical one "
                        + Words.duration(worst.typical().each(in(worst.typical()))) + ".")
                .orElse(".");
    }
}

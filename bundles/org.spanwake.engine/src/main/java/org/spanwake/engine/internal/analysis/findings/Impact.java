package org.spanwake.engine.internal.analysis.findings;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.text.Words;

/** What some of the blames cost, and whether that is worth a finding. */
record Impact(Summary summary, Delay delay, Predicate<Blame> blames) {

    static final int NAMED = 3;

    /** A holder or a cause with less than this share of an impact is not named beside a larger one. */
    private static final double MINOR = 0.05;

    private static final double ALL_BUT_ROUNDING = 0.999;

    /** All that counts towards the finding of a delay. */
    static Impact of(Summary summary, Delay delay) {
        return new Impact(summary, delay, blame -> blame.delay().finding().equals(delay.finding()));
    }

    /** An impact for each of the worst culprits of a delay. */
    static Stream<Impact> byCulprit(Summary summary, Delay delay) {
        Impact all = of(summary, delay);
        return summary.all().by(all.blames, Blame::culprit).keySet().stream()
                .limit(NAMED)
                .map(culprit -> all.where(blame -> blame.culprit().equals(culprit)));
    }

    Impact where(Predicate<Blame> also) {
        return new Impact(summary, delay, blames.and(also));
    }

    long nanos() {
        return in(summary.all());
    }

    long in(GroupTotals tally) {
        return tally.blamedOn(blames);
    }

    double share(GroupTotals tally) {
        return Words.share(in(tally), tally.nanos());
    }

    /** The operations that are large enough to raise a finding. */
    Stream<Operation> operations() {
        return summary.operations().stream()
                .filter(operation ->
                        Words.share(operation.all().nanos(), summary.all().nanos()) >= FindingThresholds.NEGLIGIBLE);
    }

    /** Whether it takes at least {@code leastShare} of some operation's time, or makes some operation's tail. */
    boolean matters(double leastShare) {
        return operations().anyMatch(operation -> share(operation.all()) >= leastShare || makesTail(operation));
    }

    boolean makesTail(Operation operation) {
        return operation.hasTail()
                && operation.slow().requests() >= FindingThresholds.MIN_SLOW
                && operation.excess(this::in)
                        >= FindingThresholds.NOTABLE_IN_TAIL * operation.excess(GroupTotals::nanos);
    }

    /** Such as "310 ms (34% of all request time)". */
    String amount() {
        return Words.duration(nanos()) + " (" + Words.percent(share(summary.all())) + " of all request time)";
    }

    /** Who waited: "GET /order", "Requests, mostly GET /order," or "Requests". */
    String victims() {
        Operation worst = worst().orElse(null);
        long theirs = worst == null ? 0 : in(worst.all());
        if (worst == null || 2 * theirs <= nanos() || worst.name().equals(Spans.UNNAMED)) {
            return "Requests";
        }
        return theirs >= ALL_BUT_ROUNDING * nanos() ? worst.name() : "Requests, mostly " + worst.name() + ",";
    }

    private Optional<Operation> worst() {
        return summary.operations().stream().max(Comparator.comparingLong(operation -> in(operation.all())));
    }

    /** The name that has most of the time, leaving out the empty one; or that if there is no other. */
    String main(Function<Blame, String> name) {
        return summary.all().by(blames, name).keySet().stream()
                .filter(one -> !one.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** The worst few names, with their shares of this impact. */
    String list(Function<Blame, String> name) {
        return list(summary.all().by(blames, name), nanos());
    }

    static String list(Map<String, Long> largestFirst, long whole) {
        List<Map.Entry<String, Long>> named = largestFirst.entrySet().stream()
                .filter(entry -> !entry.getKey().isEmpty())
                .limit(NAMED)
                .toList();
        return named.stream()
                .filter(entry -> entry == named.get(0) || entry.getValue() >= MINOR * whole)
                .map(entry -> entry.getKey() + " (" + Words.percent(Words.share(entry.getValue(), whole)) + ")")
                .collect(Collectors.joining(", "));
    }

    /** A sentence around a {@link #list}, or nothing if that is empty. */
    String sentence(String start, Function<Blame, String> name) {
        String list = list(name);
        return list.isEmpty() ? "" : " " + start + " " + list + ".";
    }

    /** What the holder or the dependency was doing; empty if that cannot be told. */
    static String meanwhile(Blame blame) {
        Reason beneath = blame.beneath();
        return beneath == null || beneath.delay().cause() == Cause.UNKNOWN ? "" : beneath.phrase();
    }

    /** Such as ", held by GET /report while it waited for postgres". Only what is true of most of the time is said. */
    String heldBy(String verb) {
        String holder = main(Blame::holder);
        Impact theirs = where(blame -> blame.holder().equals(holder));
        if (holder.isEmpty() || 2 * theirs.nanos() <= nanos()) {
            return "";
        }
        String doing = theirs.main(Impact::meanwhile);
        boolean mostly =
                2 * theirs.where(blame -> meanwhile(blame).equals(doing)).nanos() > theirs.nanos();
        return ", " + verb + " " + holder + (mostly && !doing.isEmpty() ? " while it " + doing : "");
    }

    /** The holders and what they did, in sentences. */
    String holders() {
        String holders = list(Blame::holder);
        return holders.isEmpty()
                ? "The holders cannot be told."
                : "They waited behind " + holders + "." + sentence("Meanwhile the holder", Impact::meanwhile);
    }

    /** The finding, if this impact {@link #matters}. */
    Stream<Finding> report(double leastShare, String sentence, String explanation, String advice) {
        return matters(leastShare) ? Stream.of(finding(sentence, explanation, advice)) : Stream.empty();
    }

    Finding finding(String sentence, String explanation, String advice) {
        double tail = share(summary.slow());
        return new Finding(
                delay.finding(),
                Finding.Severity.of(share(summary.all()), tail),
                sentence,
                (explanation + contrast(tail)).strip(),
                advice,
                nanos(),
                tail,
                summary.worstRequests(blames));
    }

    private String contrast(double tail) {
        if (tail == 0) {
            return nanos() == 0 ? "" : " The slowest requests do not have it.";
        }
        return " It makes up " + Words.percent(tail) + " of the time of the slowest requests"
                + worst().map(worst -> contrast(
                                "in " + worst.label() + ", ",
                                worst.slow().meanPerRequest(in(worst.slow())),
                                worst.typical().meanPerRequest(in(worst.typical()))))
                        .orElse("")
                + ".";
    }

    /** A clause on what a slow and a typical request lose, or nothing if a slow one loses nothing. */
    static String contrast(String where, long slow, long typical) {
        return slow == 0
                ? ""
                : "; " + where + "a slow request loses " + Words.duration(slow) + " to it and a typical one "
                        + (typical == 0 ? "nothing" : Words.duration(typical));
    }
}

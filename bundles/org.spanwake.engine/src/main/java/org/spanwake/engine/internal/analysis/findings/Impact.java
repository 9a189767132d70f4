package org.spanwake.engine.internal.analysis.findings;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

/**
 * The time that requests lost to some blames. Rules use it to decide on a finding, and to word it.
 *
 * @param id the id of the finding
 */
record Impact(Summary summary, String id, Predicate<Blame> blames) {
    /** How many culprits, holders or examples a finding names. */
    static final int NAMED = 3;

    /** A holder or a cause with less than this share of an impact is not named beside a larger one. */
    private static final double MINOR_SHARE = 0.05;

    private static final double NEARLY_ALL = 0.999;

    /** The impact of some delays on all requests, for the finding with an id. */
    static Impact of(Summary summary, String id, Delay... delays) {
        Set<Delay> wanted = Set.of(delays);
        return new Impact(summary, id, blame -> wanted.contains(blame.delay()));
    }

    /** Splits this impact into one for each of its worst culprits. */
    Stream<Impact> byCulprit() {
        return summary.all().by(blames, Blame::culprit).keySet().stream()
                .limit(NAMED)
                .map(culprit -> where(blame -> blame.culprit().equals(culprit)));
    }

    Impact where(Predicate<Blame> also) {
        return new Impact(summary, id, blames.and(also));
    }

    long nanos() {
        return in(summary.all());
    }

    long in(GroupTotals totals) {
        return totals.blamedOn(blames);
    }

    double share(GroupTotals totals) {
        return Words.share(in(totals), totals.nanos());
    }

    /** The operations that are large enough to raise a finding. */
    Stream<Operation> operations() {
        return summary.operations().stream().filter(operation -> isLargeEnough(summary, operation));
    }

    static boolean isLargeEnough(Summary summary, Operation operation) {
        return Words.share(operation.all().nanos(), summary.all().nanos()) >= FindingThresholds.NEGLIGIBLE;
    }

    /** Whether this impact explains why an operation's slow requests are slower than its typical ones. */
    boolean makesTail(Operation operation) {
        return makesTail(operation, operation.excess(this::in));
    }

    /** The same for a cause that costs a slow request {@code excess} nanoseconds more than a typical one. */
    static boolean makesTail(Operation operation, long excess) {
        return operation.hasTail()
                && operation.slow().requests() >= FindingThresholds.MIN_SLOW
                && excess >= FindingThresholds.NOTABLE_IN_TAIL * operation.excess(GroupTotals::nanos);
    }

    /** Whether more than half of the time has this name. */
    boolean isMostly(Function<Blame, String> name, String value) {
        return 2 * nanosNamed(name, value) > nanos();
    }

    private long nanosNamed(Function<Blame, String> name, String value) {
        return where(blame -> name.apply(blame).equals(value)).nanos();
    }

    /** The time in words, such as "310 ms (34% of all request time)". */
    String amount() {
        return Words.duration(nanos()) + " (" + Words.percent(share(summary.all())) + " of all request time)";
    }

    /** Who waited: "GET /order", "Requests, mostly GET /order," or "Requests". */
    String victims() {
        Operation worst = worst().orElse(null);
        long worstNanos = worst == null ? 0 : in(worst.all());
        if (worst == null || 2 * worstNanos <= nanos() || worst.name().equals(Spans.UNNAMED)) {
            return "Requests";
        }
        return worstNanos >= NEARLY_ALL * nanos() ? worst.name() : "Requests, mostly " + worst.name() + ",";
    }

    /** A finding's first sentence: the {@link #victims} waited the {@link #amount}, and then for what. */
    String waited(String forWhat) {
        return victims() + " waited " + amount() + " " + forWhat + ".";
    }

    private Optional<Operation> worst() {
        return summary.operations().stream().max(Comparator.comparingLong(operation -> in(operation.all())));
    }

    /** The non-empty name that has the most time, or the empty string if there is none. */
    String main(Function<Blame, String> name) {
        return summary.all().by(blames, name).keySet().stream()
                .filter(one -> !one.isEmpty())
                .findFirst()
                .orElse("");
    }

    /** The name that has nearly all of the time; empty if none has. */
    String only(Function<Blame, String> name) {
        String main = main(name);
        return nanosNamed(name, main) >= (1 - MINOR_SHARE) * nanos() ? main : "";
    }

    /** A clause such as " in Store.serve" or " mostly in Store.serve"; empty if no frame has most of the time. */
    String clause(String preposition, Function<Blame, String> frame) {
        String main = main(frame);
        if (main.isEmpty() || !isMostly(frame, main)) {
            return "";
        }
        return (only(frame).isEmpty() ? " mostly " : " ") + preposition + " " + main;
    }

    /** The {@link #clause} on where in the code they waited. */
    String inFrame() {
        return clause("in", blame -> blame.site().frame());
    }

    /** A sentence on where in the code they waited, unless the {@link #inFrame} clause says it all. */
    String frames() {
        return only(blame -> blame.site().frame()).isEmpty()
                ? sentence("They waited in", blame -> blame.site().frame())
                : "";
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
                .filter(entry -> entry == named.get(0) || entry.getValue() >= MINOR_SHARE * whole)
                .map(entry -> entry.getKey() + " (" + Words.percent(entry.getValue(), whole) + ")")
                .collect(Collectors.joining(", "));
    }

    /** A sentence that ends in a {@link #list}, with a leading space; empty if every name has only a minor share. */
    String sentence(String start, Function<Blame, String> name) {
        String main = main(name);
        boolean isMinor = main.isEmpty() || nanosNamed(name, main) < MINOR_SHARE * nanos();
        return isMinor ? "" : " " + start + " " + list(name) + ".";
    }

    /** What the holder or the dependency was doing; empty if that cannot be told. */
    static String meanwhile(Blame blame) {
        Reason underlying = blame.underlying();
        return underlying == null || underlying.delay().cause() == Cause.UNKNOWN ? "" : underlying.phrase();
    }

    /** A clause such as ", held by GET /report while it waited for postgres". Each part needs most of the time. */
    String heldBy(String verb) {
        String holder = main(Blame::holder);
        if (holder.isEmpty() || !isMostly(Blame::holder, holder)) {
            return "";
        }
        Impact ofHolder = where(blame -> blame.holder().equals(holder));
        String doing = ofHolder.main(Impact::meanwhile);
        boolean mostly = !doing.isEmpty() && ofHolder.isMostly(Impact::meanwhile, doing);
        return ", " + verb + " " + holder
                + ofHolder.clause("in", blame -> blame.site().holderFrame()) + (mostly ? " while it " + doing : "");
    }

    /** The holders and what they did, in sentences. */
    String holders() {
        String holders = list(Blame::holder);
        return (holders.isEmpty()
                        ? "The holders cannot be told."
                        : "They waited behind " + holders + "." + sentence("Meanwhile the holder", Impact::meanwhile)
                                + sentence("It was in", blame -> blame.site().holderFrame()))
                + frames();
    }

    /** The finding, if this impact takes {@code leastShare} of some operation's time or makes its tail. */
    Stream<Finding> report(double leastShare, String sentence, String explanation, String advice) {
        boolean matters =
                operations().anyMatch(operation -> share(operation.all()) >= leastShare || makesTail(operation));
        return matters ? Stream.of(finding(sentence, explanation, advice)) : Stream.empty();
    }

    Finding finding(String sentence, String explanation, String advice) {
        double tail = share(summary.slow());
        Finding.Severity severity = Finding.Severity.of(share(summary.all()), tail);
        String details = (explanation + tailSentence(tail)).strip();
        List<Integer> examples = summary.worstRequests(blames);
        return new Finding(id, severity, sentence, details, advice, nanos(), tail, examples);
    }

    private String tailSentence(double tail) {
        if (tail == 0) {
            return nanos() == 0 ? "" : " The slowest requests do not have it.";
        }
        Operation worst = worst().orElseThrow();
        return " It makes up " + Words.percent(tail) + " of the time of the slowest requests"
                + contrast("in " + worst.label() + ", ", worst, in(worst.slow()), in(worst.typical())) + ".";
    }

    /** A clause on what a slow and a typical request lose, or nothing if a slow one loses nothing. */
    static String contrast(String where, Operation operation, long slowTotal, long typicalTotal) {
        long slow = operation.slow().meanPerRequest(slowTotal);
        long typical = operation.typical().meanPerRequest(typicalTotal);
        return slow == 0
                ? ""
                : "; " + where + "a slow request loses " + Words.duration(slow) + " to it and a typical one "
                        + (typical == 0 ? "nothing" : Words.duration(typical));
    }
}

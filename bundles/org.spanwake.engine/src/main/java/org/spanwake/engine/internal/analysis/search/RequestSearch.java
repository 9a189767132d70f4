package org.spanwake.engine.internal.analysis.search;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.search.Term.Operator;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Durations;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.RequestTable;

/**
 * Finds the requests that match a query such as {@code GET /buy duration > 60ms cause=lock}. Every term must hold, each
 * for any of the request's spans. Case does not matter.
 */
public record RequestSearch(Analysis analysis, RequestTable table) {
    /** A word is taken for the start of a trace id only if it is this long. Jaeger shortens ids to seven digits. */
    private static final Pattern TRACE_ID = Pattern.compile("\\p{XDigit}{7,32}");

    /**
     * The root spans of the matching requests.
     *
     * @throws IllegalArgumentException with a message for the user, if the query is wrong
     */
    public BitSet find(String query) {
        BitSet found = rootsWhere(row -> true);
        Term.parse(query).forEach(term -> found.and(find(term)));
        return found;
    }

    private BitSet find(Term term) {
        String field = term.field().toLowerCase(Locale.ROOT);
        Spans spans = analysis.spans();
        return switch (field) {
            case "" -> withWord(term.value());
            case "duration" -> withTime(term, row -> spans.duration(root(row)));
            case "blocked" -> withTime(term, table::behind);
            case "cause" -> withEqual(term, value -> withMainCause(cause(value).orElseThrow(() -> noCause(value))));
            case "service" ->
                withEqual(term, value -> withName(span -> spans.service(span).equalsIgnoreCase(value)));
            case "operation" ->
                withEqual(term, value -> withName(span -> spans.operation(span).equalsIgnoreCase(value)));
            case "trace" -> withEqual(term, this::withTraceId);
            default ->
                cause(field)
                        .map(cause -> withTime(term, row -> table.in(row, cause)))
                        .orElseGet(() -> withTag(term));
        };
    }

    /** Names match by the start of a word. Tags and logs have many more words, and so match only by whole ones. */
    private BitSet withWord(String word) {
        String start = "(?:(?<![\\p{L}\\d])|(?![\\p{L}\\d])|(?<=\\p{Ll})(?=\\p{Lu}))(?iu:" + Pattern.quote(word) + ")";
        Predicate<String> startsWord = Pattern.compile(start).asPredicate();
        Predicate<String> isWord = Pattern.compile(start + "(?![\\p{L}\\d])").asPredicate();
        Spans spans = analysis.spans();
        BitSet found = withName(span -> startsWord.test(spans.label(span)));
        found.or(rootsOf(spans.logged()
                .filter(span -> spans.logs(span).stream().map(Spans.Log::text).anyMatch(isWord))));
        found.or(withTag(tag -> isWord.test(tag.value().toString())));
        cause(word).ifPresent(cause -> found.or(withMainCause(cause)));
        if (TRACE_ID.matcher(word).matches()) {
            found.or(withTraceId(word));
        }
        return found;
    }

    private BitSet withTime(Term term, IntToLongFunction nanosOfRow) {
        long nanos = term.value().equals("0") ? 0 : Durations.nanos(term.value());
        return rootsWhere(row -> term.operator().holds(Long.compare(nanosOfRow.applyAsLong(row), nanos)));
    }

    /** Applies = or its opposite, given the requests that have a value. */
    private BitSet withEqual(Term term, Function<String, BitSet> withValue) {
        if (term.operator().isOrder()) {
            throw new IllegalArgumentException("Compare " + term.field() + " with = or !=.");
        }
        BitSet equal = withValue.apply(term.value());
        return term.operator() == Operator.EQUAL ? equal : rootsWhere(row -> !equal.get(root(row)));
    }

    private BitSet withMainCause(Cause cause) {
        return rootsWhere(row -> table.mainCause(row) == cause);
    }

    /** Tests one span of each service and operation, since there are few of those and may be millions of spans. */
    private BitSet withName(IntPredicate test) {
        Spans spans = analysis.spans();
        LongObjectHashMap<Boolean> answers = new LongObjectHashMap<>();
        return rootsOf(IntStream.range(0, spans.size()).filter(span -> {
            Boolean answer = answers.get(spans.namesId(span));
            if (answer == null) {
                answer = test.test(span);
                answers.put(spans.namesId(span), answer);
            }
            return answer;
        }));
    }

    /** Tools write an id with 32 digits, with 16 if the first half is zero, or with no leading zeros. */
    private BitSet withTraceId(String start) {
        String digits = start.toLowerCase(Locale.ROOT);
        return rootsWhere(row -> {
            String id = analysis.spans().traceId(root(row));
            int zeros = 0;
            while (id.startsWith("0", zeros)) {
                zeros++;
            }
            return id.startsWith(digits) || id.startsWith(digits, zeros) || (zeros >= 16 && id.startsWith(digits, 16));
        });
    }

    private BitSet withTag(Term term) {
        Predicate<Tag> hasKey = tag -> tag.key().equalsIgnoreCase(term.field());
        if (withTag(hasKey).isEmpty()) {
            throw new IllegalArgumentException("No span has the tag '" + term.field() + "'"
                    + (analysis.join().sources().isEmpty() ? ": tags come from span files or Jaeger" : "")
                    + ". You can also compare duration, blocked, cause, service, operation, trace or a cause's time.");
        } else if (!term.operator().isOrder()) {
            return withEqual(
                    term,
                    value -> withTag(hasKey.and(tag -> tag.value().toString().equalsIgnoreCase(value))));
        }
        BigDecimal limit = number(term.value())
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + term.value() + "' is no number. Compare text with = or !=."));
        return withTag(hasKey.and(tag -> number(tag.value().toString())
                .filter(value -> term.operator().holds(value.compareTo(limit)))
                .isPresent()));
    }

    private BitSet withTag(Predicate<Tag> test) {
        Spans spans = analysis.spans();
        IntStream described = IntStream.concat(analysis.join().spansInFiles(), spans.logged());
        return rootsOf(described.filter(
                span -> analysis.join().details(spans, span).allTags().anyMatch(test)));
    }

    private static Optional<BigDecimal> number(String text) {
        try {
            return Optional.of(new BigDecimal(text));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    private static Optional<Cause> cause(String name) {
        return Cause.ALL.stream()
                .filter(cause ->
                        cause.name().equalsIgnoreCase(name) || cause.label().equalsIgnoreCase(name))
                .findFirst();
    }

    private static IllegalArgumentException noCause(String name) {
        return new IllegalArgumentException("'" + name + "' is no cause. The causes are "
                + Cause.ALL.stream().map(Words::id).collect(Collectors.joining(", ")) + ".");
    }

    private int root(int row) {
        return analysis.tree().requestColumn().get(row);
    }

    /** The roots of the table's rows that pass a test. */
    private BitSet rootsWhere(IntPredicate test) {
        return rootsOf(IntStream.range(0, analysis.tree().requestColumn().size())
                .filter(test)
                .map(this::root));
    }

    private BitSet rootsOf(IntStream spans) {
        return spans.map(analysis.tree()::root).collect(BitSet::new, BitSet::set, BitSet::or);
    }
}

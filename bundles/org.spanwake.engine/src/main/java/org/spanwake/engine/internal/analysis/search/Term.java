package org.spanwake.engine.internal.analysis.search;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One condition of a search: a word, or a comparison such as {@code duration > 60ms}.
 *
 * @param field what is compared; empty for a word
 */
record Term(String field, Operator operator, String value) {
    private static final String QUOTED = "\"[^\"]*\"";
    private static final String OPERATORS = "[<>!]=|==?|[<>]";
    private static final Pattern FIELD = Pattern.compile(QUOTED + "|(?:[^\\s\"<>=!]|!(?!=))++");
    private static final Pattern OPERATOR = Pattern.compile("\\s*(" + OPERATORS + ")\\s*");
    /** A value runs to the next space, but a number keeps its unit of time, as in "60 ms". */
    private static final Pattern VALUE = Pattern.compile(QUOTED + "|[\\d.]+ (?:[num]?s)(?!\\S)|[^\\s\"<>=]\\S*");

    /** How a field is compared with a value. */
    enum Operator {
        WORD(),
        EQUAL("=", "=="),
        NOT_EQUAL("!="),
        LESS("<"),
        AT_MOST("<="),
        MORE(">"),
        AT_LEAST(">=");

        private final List<String> symbols;

        Operator(String... symbols) {
            this.symbols = List.of(symbols);
        }

        static Operator of(String symbol) {
            return Stream.of(values())
                    .filter(operator -> operator.symbols.contains(symbol))
                    .findFirst()
                    .orElseThrow();
        }

        boolean isOrder() {
            return compareTo(LESS) >= 0;
        }

        /** Whether it holds for a field that is less than, equal to or more than the value, by the sign of order. */
        boolean holds(int order) {
            return switch (this) {
                case WORD, EQUAL -> order == 0;
                case NOT_EQUAL -> order != 0;
                case LESS -> order < 0;
                case AT_MOST -> order <= 0;
                case MORE -> order > 0;
                case AT_LEAST -> order >= 0;
            };
        }
    }

    /**
     * Splits a query into its terms.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    static List<Term> parse(String query) {
        List<Term> terms = new ArrayList<>();
        for (String rest = query.strip(); !rest.isEmpty(); rest = rest.strip()) {
            String field = leading(FIELD, rest);
            rest = rest.substring(field.length());
            String operator = leading(OPERATOR, rest);
            rest = rest.substring(operator.length());
            String value = operator.isEmpty() ? "" : leading(VALUE, rest);
            rest = rest.substring(value.length());
            if (field.isEmpty() && operator.isEmpty()) {
                throw new IllegalArgumentException("A quotation mark is not closed.");
            } else if (operator.isEmpty()) {
                terms.add(new Term("", Operator.WORD, unquoted(field)));
            } else if (unquoted(field).isEmpty() || value.isEmpty()) {
                throw new IllegalArgumentException("'" + operator.strip() + "' needs "
                        + (value.isEmpty() ? "a value after" : "a name before") + " it, as in duration > 60ms.");
            } else {
                terms.add(new Term(unquoted(field), Operator.of(operator.strip()), unquoted(value)));
            }
        }
        return terms;
    }

    private static String leading(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.lookingAt() ? matcher.group() : "";
    }

    private static String unquoted(String text) {
        return text.startsWith("\"") ? text.substring(1, text.length() - 1) : text;
    }
}

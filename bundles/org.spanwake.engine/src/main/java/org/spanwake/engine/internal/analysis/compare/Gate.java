package org.spanwake.engine.internal.analysis.compare;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.engine.internal.text.Durations;
import org.spanwake.engine.internal.text.Words;

/** A condition that a comparison must meet, for CI. One with nothing to judge fails, so that a typo cannot pass. */
public sealed interface Gate {
    /** A sentence for each breach. */
    Stream<String> breaches(Comparison comparison);

    /** Fails if something grew significantly: one cause, the latency, or any of them. */
    record Growth(String cause) implements Gate {
        private static final String ANY = "any";

        /** @throws IllegalArgumentException with a message for the user */
        public static Growth parse(String text) {
            String cause = text.toLowerCase(Locale.ROOT).replace('-', '_');
            if (text.startsWith(OperationProfile.SPAN_PREFIX)) {
                return new Growth(text);
            } else if (!cause.equals(ANY)
                    && !cause.equals(Comparison.LATENCY)
                    && !OperationProfile.CAUSES.contains(cause)) {
                throw new IllegalArgumentException(
                        "'" + text + "' is none of any, latency, " + String.join(", ", OperationProfile.CAUSES));
            }
            return new Growth(cause);
        }

        @Override
        public Stream<String> breaches(Comparison comparison) {
            List<Comparison.Pair> compared = comparison.operations().stream()
                    .filter(pair -> pair.status() == Comparison.Status.COMPARED)
                    .toList();
            boolean alwaysKnown = cause.equals(ANY) || cause.equals(Comparison.LATENCY);
            if (compared.isEmpty()) {
                return Stream.of("no operation has " + Comparison.LEAST_REQUESTS + " requests on both sides, so '"
                        + cause + "' cannot be judged");
            } else if (!alwaysKnown
                    && Stream.of(comparison.before(), comparison.after())
                            .flatMap(run -> run.operations().stream())
                            .anyMatch(profile -> !profile.knows(cause))) {
                return Stream.of("a summary from an earlier release does not state '" + cause + "'; save it again");
            } else if (cause.startsWith(OperationProfile.SPAN_PREFIX)
                    && compared.stream()
                            .flatMap(pair -> pair.changes().stream())
                            .noneMatch(change -> change.cause().equals(cause))) {
                return Stream.of("no compared operation has time in '" + cause + "', so it cannot be judged");
            }
            return compared.stream()
                    .flatMap(pair -> pair.changes().stream()
                            .filter(change -> change.grew() && (cause.equals(ANY) || cause.equals(change.cause())))
                            .map(change -> pair.label() + ": " + change.cause() + " grew by "
                                    + Words.duration(change.difference()) + " a request"));
        }
    }

    /**
     * Fails if a figure of the second run is above a limit.
     *
     * @param operation its name, with or without its service before it; empty for all
     * @param nanos the limit, or if {@code relative} what may be added to the first run's figure
     * @param percent what may be added besides
     */
    record Threshold(String operation, String figure, boolean relative, long nanos, double percent) implements Gate {
        private static final Pattern FORM =
                Pattern.compile("(?:(.+):)?(mean|p50|p95|p99|max)=(\\+)?(\\d+(?:\\.\\d+)?) ?(%|ns|us|ms|s)");

        /** @throws IllegalArgumentException with a message for the user */
        public static Threshold parse(String text) {
            Matcher form = FORM.matcher(text);
            if (!form.matches() || (form.group(3) == null && form.group(5).equals("%"))) {
                throw new IllegalArgumentException("'" + text + "' is not [OPERATION:]FIGURE=LIMIT, as in"
                        + " checkout:p95=200ms or p99=+20%. The figures are mean, p50, p95, p99 and max");
            }
            String operation = requireNonNullElse(form.group(1), "");
            boolean relative = form.group(3) != null;
            boolean inPercent = form.group(5).equals("%");
            long nanos = inPercent ? 0 : Durations.nanos(form.group(4) + form.group(5));
            double percent = inPercent ? Double.parseDouble(form.group(4)) : 0;
            return new Threshold(operation, form.group(2), relative, nanos, percent);
        }

        @Override
        public Stream<String> breaches(Comparison comparison) {
            List<Comparison.Pair> judged = comparison.operations().stream()
                    .filter(pair -> List.of("", pair.operation(), pair.label()).contains(operation))
                    .filter(pair -> pair.after() != null && (!relative || pair.before() != null))
                    .toList();
            if (judged.isEmpty()) {
                String name = operation.isEmpty() ? "" : " '" + operation + "'";
                String where = relative
                        ? " on both sides"
                        : " in " + comparison.after().label();
                return Stream.of("there is no operation" + name + where + ", so its " + figure + " cannot be judged");
            }
            return judged.stream().flatMap(this::breach);
        }

        private Stream<String> breach(Comparison.Pair pair) {
            long value = requireNonNull(pair.after()).figure(figure);
            long base = relative ? requireNonNull(pair.before()).figure(figure) : 0;
            long limit = Math.round(base * (1 + percent / 100) + nanos);
            return value <= limit
                    ? Stream.empty()
                    : Stream.of(pair.label() + ": " + figure + " is " + Words.duration(value) + ", above the limit of "
                            + Words.duration(limit));
        }
    }
}

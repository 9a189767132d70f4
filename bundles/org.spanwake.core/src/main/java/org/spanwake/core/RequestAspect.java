package org.spanwake.core;

import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.tracecompass.segmentstore.core.ISegment;
import org.eclipse.tracecompass.tmf.core.segment.ISegmentAspect;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** A column of the table of requests. The value of a time column is in nanoseconds. */
public final class RequestAspect implements ISegmentAspect {
    /** The columns beyond those that Trace Compass gives every segment. */
    public static final List<RequestAspect> ALL = Stream.of(
                    Stream.of(
                            text("Service", "The service of the request's root span", RequestSegment::service),
                            text("Operation", "The operation of the request's root span", RequestSegment::operation),
                            time("Blocked", "Time behind other requests, whatever its cause", RequestSegment::behind)),
                    Cause.ALL.stream()
                            .map(cause ->
                                    time(Words.capitalized(cause.label()), "Time with this cause", r -> r.in(cause))),
                    Stream.of(
                            text(
                                    "Top blocker",
                                    "The request that it was behind for longest",
                                    RequestSegment::topBlockerLabel),
                            text("Quality", "What the recording lacks for this request", RequestSegment::quality),
                            text("Trace id", "The id of its trace", RequestSegment::traceId)))
            .flatMap(Function.identity())
            .toList();

    public static final RequestAspect DURATION =
            time("Duration", "The duration of its root span", RequestSegment::getLength);

    private final String name;
    private final String help;
    private final Function<RequestSegment, Object> value;
    private final Comparator<RequestSegment> order;
    private final boolean time;

    private RequestAspect(
            String name,
            String help,
            Function<RequestSegment, Object> value,
            Comparator<RequestSegment> order,
            boolean time) {
        this.name = name;
        this.help = help;
        this.value = value;
        this.order = order;
        this.time = time;
    }

    private static RequestAspect text(String name, String help, Function<RequestSegment, String> text) {
        return new RequestAspect(name, help, text::apply, Comparator.comparing(text), false);
    }

    private static RequestAspect time(String name, String help, ToLongFunction<RequestSegment> nanos) {
        return new RequestAspect(name, help, nanos::applyAsLong, Comparator.comparingLong(nanos), true);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public String getHelpText() {
        return help;
    }

    @Override
    public Comparator<RequestSegment> getComparator() {
        return order;
    }

    @Override
    public @Nullable Object resolve(ISegment segment) {
        return segment instanceof RequestSegment request ? value.apply(request) : null;
    }

    /**
     * Sorts requests by this column; equal ones keep their order. Times are looked up once for each request, which is
     * far quicker than once for each comparison.
     */
    public List<RequestSegment> sort(List<RequestSegment> requests, boolean descending) {
        if (!time) {
            return requests.stream()
                    .sorted(descending ? order.reversed() : order)
                    .toList();
        }
        long[] keys = requests.stream()
                .mapToLong(request -> (descending ? -1 : 1) * (Long) value.apply(request))
                .toArray();
        return IntStream.of(Sorted.places(keys)).mapToObj(requests::get).toList();
    }

    public boolean isTime() {
        return time;
    }

    /** The value as a table shows it. */
    public String show(RequestSegment request) {
        Object resolved = value.apply(request);
        return resolved instanceof Long nanos ? (nanos == 0 ? "" : Words.duration(nanos)) : resolved.toString();
    }
}

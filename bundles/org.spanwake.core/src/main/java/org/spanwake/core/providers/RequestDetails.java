package org.spanwake.core.providers;

import static java.util.Objects.requireNonNullElse;

import com.carrotsearch.hppc.LongLongHashMap;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.analysis.summary.DelayLine;
import org.spanwake.engine.internal.analysis.summary.RequestExplanation;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.RequestTable;

/** Writes the text of the Details view. It walks paths, and so must not run on the UI thread. */
public final class RequestDetails {
    private static final int MOST_BLOCKERS = 10;
    private static final int MOST_LOGS = 200;

    private final Requests requests;
    private final Spans spans;
    private final RequestSegment request;
    private final RequestExplanation explanation;

    private RequestDetails(Requests requests, int span) {
        this.requests = requests;
        spans = requests.spans();
        request = requests.request(span);
        explanation = requests.summary().explanation(request.root());
    }

    /** Describes a span, its request, and the segment of its path at a time if there is one. */
    public static LinkedText of(Requests requests, int span, long time) {
        return span == Spans.NONE
                ? new LinkedText().plain("Select a request, and it is explained here.")
                : new RequestDetails(requests, span).describe(span, time);
    }

    private LinkedText describe(int span, long time) {
        LinkedText text = new LinkedText();
        headline(text);
        // A long wait before the request matters more than anything in it.
        boolean waitLeads = WaitBefore.of(requests, request.root()).duration() > request.getLength();
        if (waitLeads) {
            waitBefore(text, request.root());
        }
        text.plain(waitLeads ? "Main cause after that: " : "Main cause: ")
                .cause(request.mainCause())
                .plain(", " + share(request.in(request.mainCause())) + ".")
                .endLine();
        explanation.lines().forEach(line -> sentence(text, line));
        if (!waitLeads) {
            waitBefore(text, request.root());
        }
        for (Segment segment : new PathSegments(requests.graph()).of(span, time, time + 1)) {
            segment(text, span, segment);
        }
        blockers(text);
        span(text, span);
        return text;
    }

    private void headline(LinkedText text) {
        text.bold(request.getName() + " took " + (request.isWhole() ? "" : "at least ")
                + Words.duration(request.getLength()) + ".");
        RequestTable.Sum typical = requests.typical(request.getName());
        if (typical.count() > 1) {
            text.plain(" A typical one takes "
                    + Words.duration(typical.meanPerRequest(
                            LongStream.of(typical.byCause()).sum())) + ".");
        }
        text.endLine();
        text.field("Gaps in its recording", explanation.quality());
    }

    private String share(long nanos) {
        return Words.duration(nanos) + " (" + Words.percent(nanos, request.getLength()) + ")";
    }

    /** Makes a sentence of a line, with a link in place of the blocking request's trace id. */
    private void sentence(LinkedText text, DelayLine line) {
        String words = line.text();
        text.plain("For " + share(line.nanos()) + (words.startsWith(DelayLine.UNKNOWN) ? " the cause is " : " it "));
        if (line.blocker() != Spans.NONE) {
            String id = spans.traceId(line.blocker());
            int at = words.lastIndexOf(id);
            text.plain(words.substring(0, at)).link(requests.shortId(line.blocker()), line.blocker());
            words = words.substring(at + id.length());
        }
        text.plain(words + ".").endLine();
    }

    private void waitBefore(LinkedText text, int span) {
        WaitBefore wait = WaitBefore.of(requests, span);
        if (wait.duration() > 0) {
            text.plain("Before it began, it waited " + Words.duration(wait.duration()));
            WaitBefore.Blocker blocker = wait.topBlocker();
            if (blocker.root() != Spans.NONE) {
                link(text.plain(", " + Words.duration(blocker.nanos()) + " of it behind "), blocker.root());
            }
            text.plain(".").endLine();
        }
    }

    /**
     * The start and end of the stretch around an instant that has its cause, thread and resource. Interrupts and system
     * calls split a path more finely than that. It walks ever further to each side, as a path may be very long.
     */
    private long[] extent(int span, Segment instant) {
        PathSegments segments = new PathSegments(requests.graph());
        for (long reach = 1_000_000; ; reach *= 8) {
            long from = Math.max(spans.start(span), instant.start() - reach);
            long to = Math.min(spans.end(span), instant.start() + reach);
            long start = from;
            long end = to;
            for (Segment other : segments.of(span, from, to)) {
                if (!isAlike(other, instant)) {
                    start = other.end() <= instant.start() ? other.end() : start;
                    end = other.start() > instant.start() ? Math.min(end, other.start()) : end;
                }
            }
            if ((start > from || start == spans.start(span)) && (end < to || end == spans.end(span))) {
                return new long[] {start, end};
            }
        }
    }

    private static boolean isAlike(Segment one, Segment other) {
        return one.cause() == other.cause()
                && one.lane() == other.lane()
                && one.behind() == other.behind()
                && one.resource().equals(other.resource());
    }

    private void segment(LinkedText text, int span, Segment segment) {
        long[] extent = extent(span, segment);
        heading(text, "Segment of " + Words.duration(extent[1] - extent[0]) + ", from " + offset(span, extent[0]));
        text.plain("Cause: ").cause(segment.cause());
        if (segment.behind() != Spans.NONE) {
            link(text.plain(", behind "), requests.tree().root(segment.behind()));
        } else if (!segment.blame().holder().isEmpty()) {
            text.plain(", behind " + segment.blame().holder());
        }
        text.endLine();
        StackText stacks = new StackText(requests, span, segment, extent);
        stacks.addFrames(text);
        Lane lane = segment.lane();
        if (lane != null) {
            text.field("Thread", lane.thread().label())
                    .field("Host", lane.host().name());
        }
        text.field("Resource", segment.resource().isEmpty() ? segment.blame().culprit() : segment.resource());
        Reason underlying = segment.blame().underlying();
        String state = Words.id(segment.state()) + (segment.detail().isEmpty() ? "" : ", " + segment.detail());
        text.field("State at " + offset(span, segment.start()), state);
        text.field("Underlying cause there", underlying == null ? "" : underlying.phrase());
        stacks.addStacks(text, offset(span, segment.start()));
    }

    private void blockers(LinkedText text) {
        LongLongHashMap times = requests.sum(List.of(request), rank -> true).byBlocker();
        int[] longest = Sorted.by(
                LongStream.of(times.keys().toArray())
                        .mapToInt(root -> (int) root)
                        .sorted()
                        .toArray(),
                root -> -times.get(root));
        if (longest.length > 0) {
            heading(
                    text,
                    "It waited behind " + Words.count(longest.length, "request")
                            + (longest.length > MOST_BLOCKERS ? ", longest behind these" : ""));
            IntStream.of(longest)
                    .limit(MOST_BLOCKERS)
                    .forEach(root -> link(text, root)
                            .plain(" for " + share(times.get(root)))
                            .endLine());
        }
    }

    private void span(LinkedText text, int span) {
        heading(text, "Span " + requests.label(span) + ", " + Words.duration(spans.duration(span)));
        int parent = requests.tree().parent(span);
        if (parent != Spans.NONE) {
            text.plain("Parent: ").link(requests.label(parent), parent).endLine();
        }
        if (span != request.root()) {
            waitBefore(text, span);
        }
        text.field("Trace id", spans.traceId(span)).field("Span id", spans.spanId(span));
        SpanDetails details = requests.analysis().join().details(spans, span);
        List<SpanDetails.Tag> tags = details.allTags().toList();
        if (!tags.isEmpty()) {
            heading(text, "Tags");
            tags.forEach(tag -> text.plain(tag.key() + " = " + tag.value()).endLine());
        }
        text.field("Error", requireNonNullElse(details.error(), ""));
        if (!details.logs().isEmpty()) {
            heading(
                    text,
                    details.logs().size() > MOST_LOGS
                            ? "The first " + MOST_LOGS + " of "
                                    + Words.count(details.logs().size(), "log")
                            : "Logs");
            details.logs().stream()
                    .sorted(Comparator.comparingLong(SpanDetails.Note::time))
                    .limit(MOST_LOGS)
                    .forEach(log -> text.plain(offset(span, log.time()) + "  " + log.text())
                            .endLine());
        }
    }

    private String offset(int span, long time) {
        return (time < spans.start(span) ? "" : "+") + Words.duration(time - spans.start(span));
    }

    private LinkedText link(LinkedText text, int root) {
        return text.link(requests.labelWithId(root), root);
    }

    private static void heading(LinkedText text, String title) {
        text.endLine().bold(title).endLine();
    }
}

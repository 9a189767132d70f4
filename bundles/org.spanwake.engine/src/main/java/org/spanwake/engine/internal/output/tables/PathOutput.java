package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TableWriter;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.engine.internal.path.SegmentCode;
import org.spanwake.engine.internal.path.SegmentRun;
import org.spanwake.engine.internal.text.Words;

/** Writes the result of {@code spanwake path}: a row for each segment of some spans' critical paths. */
public final class PathOutput {
    /** The columns of an underlying cause. */
    public static final Table<Reason> UNDERLYING = new Table<Reason>()
            .text("underlying_cause", reason -> Words.id(reason.delay().cause()))
            .text("underlying_culprit", Reason::culprit);

    private record PathRow(int span, String traceId, String spanId, String quality, Segment segment, PathCode code) {}

    /** In text, a segment shorter than 1/100 of its span may be folded into one row with its neighbours. */
    private static final int BRIEF_DIVISOR = 100;

    /** In text, a recording with stacks has one more column here. */
    private static final int FRAME_COLUMN = 4;

    private PathOutput() {}

    /** Writes some spans' paths, each row with its whole stacks if {@code withStacks}. */
    public static void write(Analysis analysis, int[] selected, Format format, boolean withStacks, Writer out)
            throws IOException {
        PathSegments segments = new PathSegments(analysis.graph());
        if (format == Format.TEXT) {
            for (int span : selected) {
                writeText(analysis, span, segments.of(span), segments.quality(), withStacks, new TextPage(out));
            }
            return;
        }
        Spans spans = analysis.spans();
        TableWriter<PathRow> rows = TableWriter.open(
                table(analysis.graph()).include(codeTable(analysis.stacks(), withStacks), PathRow::code), format, out);
        SegmentCode code = new SegmentCode(analysis.graph(), analysis.stacks());
        for (int span : selected) {
            String traceId = spans.traceId(span);
            String spanId = spans.spanId(span);
            List<Segment> path = segments.of(span);
            String quality = segments.quality();
            code.walk(span, spans.start(span));
            for (Segment segment : path) {
                rows.row(new PathRow(span, traceId, spanId, quality, segment, code.until(segment.end())));
            }
        }
        rows.finish();
    }

    private static Table<PathRow> table(MergedGraph graph) {
        Spans spans = graph.spans();
        Table<Lane> thread = new Table<Lane>()
                .integer("tid", lane -> lane.thread().tidIfAny())
                .text("thread", lane -> lane.thread().name());

        return new Table<PathRow>()
                .text("trace_id", PathRow::traceId)
                .text("span_id", PathRow::spanId)
                .integer("start_ns", row -> row.segment.start())
                .integer("duration_ns", row -> row.segment.duration())
                .text("state", row -> Words.id(row.segment.state()))
                .text("host", row -> host(graph, row.span, row.segment.lane()).name())
                .include(thread, row -> row.segment.lane())
                .text("owner_trace_id", row -> spans.traceId(row.segment.owner()))
                .text("owner_span_id", row -> spans.spanId(row.segment.owner()))
                .text("wait", row -> row.segment.waitKind())
                .text("resource", row -> row.segment.resource())
                .text("detail", row -> row.segment.detail())
                .text("quality", PathRow::quality)
                .text("cause", row -> Words.id(row.segment.cause()))
                .text("culprit", row -> row.segment.blame().culprit())
                .text("behind_trace_id", row -> spans.traceId(row.segment.behind()))
                .text("behind_span_id", row -> spans.spanId(row.segment.behind()))
                .include(UNDERLYING, row -> row.segment.blame().underlying())
                .text("cause_detail", row -> row.segment.blame().detail())
                .text("finding", row -> row.segment.blame().delay().finding());
    }

    private static Table<PathCode> codeTable(Stacks stacks, boolean withStacks) {
        Table<PathCode> table = new Table<PathCode>()
                .text("frame", code -> stacks.frameId(code.stack()))
                .text("holder_frame", code -> stacks.frameId(code.holderStack()))
                .text("lock_class", code -> code.awaited().lockClass())
                .text("pause_detail", PathCode::pause);
        return withStacks
                ? table.text("stack", code -> joined(stacks, code.stack()))
                        .text("holder_stack", code -> joined(stacks, code.holderStack()))
                : table;
    }

    private static String joined(Stacks stacks, int stack) {
        return stacks.table().frames(stack).stream()
                .map(frame -> frame.id().replace(';', ','))
                .collect(Collectors.joining(";"));
    }

    private static Host host(MergedGraph graph, int span, @Nullable Lane lane) {
        return lane == null ? graph.hosts().get(graph.spans().host(span)) : lane.host();
    }

    private static void writeText(
            Analysis analysis, int span, List<Segment> path, String quality, boolean withStacks, TextPage page)
            throws IOException {
        Spans spans = analysis.spans();
        page.line(heading(spans, span, quality));
        List<List<String>> rows = new ArrayList<>();
        rows.add(new ArrayList<>(
                List.of("at", "for", "cause", "behind", "state", "thread", "wait", "working for", "detail")));
        long brief = spans.duration(span) / BRIEF_DIVISOR;
        Stacks stacks = analysis.stacks();
        SegmentCode codes = new SegmentCode(analysis.graph(), stacks).walk(span, spans.start(span));
        List<String> stackLines = new ArrayList<>();
        for (SegmentRun run : SegmentRun.split(path, (a, b) -> isFolded(a, b, brief))) {
            List<String> row = new ArrayList<>(textRow(analysis, span, run));
            PathCode code = codes.until(run.first().start() + run.duration());
            if (!stacks.isEmpty()) {
                row.add(FRAME_COLUMN, frames(stacks, code));
            }
            rows.add(row);
            if (withStacks && run.duration() >= brief) {
                String when = "  At " + row.get(0) + ", for " + row.get(1);
                addStack(when + ":", stacks, code.stack(), stackLines);
                addStack(when + ", the thread that it waited for:", stacks, code.holderStack(), stackLines);
            }
        }
        if (!stacks.isEmpty()) {
            rows.get(0).add(FRAME_COLUMN, "frame");
        }
        page.table("  ", "rr" + "l".repeat(rows.get(0).size() - 2), rows);
        for (String line : stackLines) {
            page.line(line);
        }
        page.line("");
    }

    static String heading(Spans spans, int span, String quality) {
        return spans.label(span) + "  " + Words.duration(spans.duration(span)) + "  trace " + spans.traceId(span)
                + "  span " + spans.spanId(span) + SpanOutput.flags(quality);
    }

    private static String frames(Stacks stacks, PathCode code) {
        String holder = stacks.frameLabel(code.holderStack());
        return Stream.of(stacks.frameLabel(code.stack()), holder.isEmpty() ? "" : "behind " + holder, code.pause())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }

    private static void addStack(String heading, Stacks stacks, int stack, List<String> lines) {
        if (stack != StackTable.EMPTY) {
            lines.addAll(List.of("", heading));
            stacks.table().frames(stack).forEach(frame -> lines.add("    " + frame.id()));
        }
    }

    /**
     * Whether two neighbours share a row of text. System calls and timer ticks chop a thread's time on the CPU into
     * many short segments, which would bury the rest.
     */
    private static boolean isFolded(Segment a, Segment b, long brief) {
        return a.lane() == b.lane()
                && a.owner() == b.owner()
                && a.behind() == b.behind()
                && a.waitKind().equals(b.waitKind())
                && isRunningOrBrief(a, brief)
                && isRunningOrBrief(b, brief);
    }

    private static boolean isRunningOrBrief(Segment segment, long brief) {
        return segment.duration() < brief || segment.state() == State.RUNNING;
    }

    private static List<String> textRow(Analysis analysis, int span, SegmentRun run) {
        Spans spans = analysis.spans();
        Segment first = run.first();
        State main = run.main(Segment::state);
        Map<State, Long> states = run.timeBy(Segment::state);
        states.remove(main);
        String others = states.entrySet().stream()
                .map(entry -> Words.duration(entry.getValue()) + " " + Words.id(entry.getKey()))
                .collect(Collectors.joining(", "));
        String includes = others.isEmpty() ? "" : "includes " + others;
        Lane lane = first.lane();
        int behind = first.behind();
        return List.of(
                "+" + Words.duration(first.start() - spans.start(span)),
                Words.duration(run.duration()),
                run.main(Segment::cause).label(),
                behind == Spans.NONE ? "" : spans.operation(analysis.tree().root(behind)) + " " + spans.traceId(behind),
                Words.id(main),
                lane == null ? "" : analysis.graph().label(lane),
                first.waitKind(),
                first.owner() == Spans.NONE ? "" : workingFor(spans, first),
                run.segments().size() == 1 ? first.detail() : includes);
    }

    /** Names the span that a segment's thread works for, and its request unless the row shows that already. */
    private static String workingFor(Spans spans, Segment segment) {
        int owner = segment.owner();
        boolean shown = segment.behind() != Spans.NONE && spans.sameTrace(owner, segment.behind());
        String request = segment.blockedByRequest() && !shown ? " of request " + spans.traceId(owner) : "";
        return spans.operation(owner) + request;
    }
}

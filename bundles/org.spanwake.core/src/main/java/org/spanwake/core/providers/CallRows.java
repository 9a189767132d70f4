package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.tracecompass.tmf.core.model.OutputElementStyle;
import org.eclipse.tracecompass.tmf.core.model.StyleProperties;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphState;
import org.spanwake.core.CallDetails;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.text.Words;

/** Builds the timeline's rows for a span's system calls: one row of all calls, and below it one for each name. */
public final class CallRows {
    private static final long FIRST_ID = PathDataProvider.ROOT << 1;
    private static final int ROWS_PER_SPAN = 512;
    private static final OutputElementStyle CALL = new OutputElementStyle("CALL");
    private static final OutputElementStyle FAILED = new OutputElementStyle("FAILED_CALL");

    private final Requests requests;
    private final CallDetails details;

    CallRows(Requests requests, CallDetails details) {
        this.requests = requests;
        this.details = details;
    }

    /** The id of the row of all of a span's calls. A tree has these rows if this is among its requested items. */
    public static long entryOf(int span) {
        return FIRST_ID + (long) span * ROWS_PER_SPAN;
    }

    /** The span whose calls an entry shows, or {@link Spans#NONE}. */
    static int spanOf(Requests requests, long entry) {
        long span = entry < FIRST_ID ? Spans.NONE : (entry - FIRST_ID) / ROWS_PER_SPAN;
        return span < requests.spans().size() ? (int) span : Spans.NONE;
    }

    static Map<String, OutputElementStyle> styles() {
        return Map.of("CALL", style("System call", "#7FB8C9"), "FAILED_CALL", style("Failed system call", "#F08A75"));
    }

    private static OutputElementStyle style(String title, String colour) {
        return new OutputElementStyle(
                null,
                Map.of(
                        StyleProperties.STYLE_NAME,
                        title,
                        StyleProperties.STYLE_GROUP,
                        "System calls",
                        StyleProperties.BACKGROUND_COLOR,
                        colour,
                        StyleProperties.HEIGHT,
                        0.9f));
    }

    /** The calls of each row: all, and then by name in the order in which the names first occur. */
    private List<List<SpanSyscalls.Stored>> groups(int span) {
        List<SpanSyscalls.Stored> all = details.of(span);
        Map<String, List<SpanSyscalls.Stored>> byName = all.stream()
                .collect(Collectors.groupingBy(SpanSyscalls.Stored::name, LinkedHashMap::new, Collectors.toList()));
        return Stream.concat(Stream.of(all), byName.values().stream())
                .limit(ROWS_PER_SPAN)
                .toList();
    }

    List<TimeGraphEntryModel> entries(int span) {
        long top = entryOf(span);
        List<TimeGraphEntryModel> entries = new ArrayList<>();
        for (List<SpanSyscalls.Stored> calls : groups(span)) {
            String name;
            if (entries.isEmpty()) {
                name = (calls.size() < details.count(span) ? "Longest " + Words.number(calls.size()) + " of " : "")
                        + Words.count(details.count(span), "system call");
            } else {
                name = Words.printable(calls.get(0).name())
                        + (calls.size() == 1 ? "" : " x " + Words.number(calls.size()));
            }
            entries.add(new SpanRow(
                    "Calls",
                    span,
                    top + entries.size(),
                    entries.isEmpty() ? span : top,
                    List.of(
                            name,
                            Words.duration(calls.stream()
                                    .mapToLong(call -> call.end() - call.start())
                                    .sum())),
                    Math.min(
                            requests.spans().start(span),
                            calls.isEmpty() ? Long.MAX_VALUE : calls.get(0).start()),
                    calls.stream()
                            .mapToLong(SpanSyscalls.Stored::end)
                            .reduce(requests.spans().end(span), Math::max)));
        }
        return entries;
    }

    private List<SpanSyscalls.Stored> calls(long entry) {
        List<List<SpanSyscalls.Stored>> groups = groups(spanOf(requests, entry));
        int row = (int) ((entry - FIRST_ID) % ROWS_PER_SPAN);
        return row < groups.size() ? groups.get(row) : List.of();
    }

    /**
     * Draws one row. Of the calls within one pixel, only the first is drawn. Calls can overlap, because a span can have
     * several threads.
     */
    List<ITimeGraphState> states(long entry, Query query) {
        boolean showsCallNames = (entry - FIRST_ID) % ROWS_PER_SPAN == 0;
        List<ITimeGraphState> states = new ArrayList<>();
        long drawnUntil = Long.MIN_VALUE;
        long nextPixelTime = Long.MIN_VALUE;
        for (SpanSyscalls.Stored call : calls(entry)) {
            if (call.end() >= Math.max(query.from(), nextPixelTime) && call.start() <= query.to()) {
                long start = Math.max(call.start(), drawnUntil);
                String label = ((showsCallNames ? call.name() + " " : "") + call.file()).strip();
                states.add(new TimeGraphState(
                        start,
                        Math.max(1, call.end() - start),
                        Words.printable(label),
                        call.errno().isEmpty() ? CALL : FAILED));
                drawnUntil = Math.max(start + 1, call.end());
                nextPixelTime = drawnUntil + query.step();
            }
        }
        return states;
    }

    /** Describes the call at a time, or else the nearest call, because a short one is too narrow to point at. */
    Map<String, String> tooltip(long entry, long time) {
        Map<String, String> lines = new LinkedHashMap<>();
        calls(entry).stream()
                .min(Comparator.comparingLong(call -> Math.max(call.start() - time, time - call.end())))
                .ifPresent(call -> {
                    lines.put("Call", call.name());
                    lines.put("Arguments", call.arguments());
                    lines.put("Result", call.outcome());
                    lines.put("File", call.file());
                    lines.put(
                            "Thread",
                            call.caller().name() + " (tid " + call.caller().tid() + ")");
                    lines.put("Data quality", call.quality());
                });
        lines.values().removeIf(String::isEmpty);
        lines.replaceAll((name, text) -> Words.printable(text));
        return lines;
    }
}

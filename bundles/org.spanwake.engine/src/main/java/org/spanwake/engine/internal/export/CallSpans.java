package org.spanwake.engine.internal.export;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.calls.SpanCalls;
import org.spanwake.engine.internal.spanfile.SpanDetails;
import org.spanwake.engine.internal.text.Words;

/** A span's system calls as spans below it, named as Skua names them, with the tracepoints inside each as its logs. */
public final class CallSpans implements ChildSpans {
    private final Analysis analysis;
    private final SpanCalls calls;
    private final int most;

    /** Of a span with more than {@code most} calls the longest are taken, and one further span counts the rest. */
    public CallSpans(Analysis analysis, SpanCalls calls, int most) {
        this.analysis = analysis;
        this.calls = calls;
        this.most = most;
    }

    @Override
    public List<ExportedSpan> below(int span) {
        List<ExportedSpan> added = new ArrayList<>();
        try {
            calls.longest(span, most).forEach(call -> added.add(spanOf(span, call)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        long leftOut = calls.count(span) - added.size();
        if (leftOut > 0) {
            long start = analysis.spans().start(span);
            List<SpanDetails.Tag> tags = List.of(ExportedSpan.tag("syscalls_left_out", leftOut));
            added.add(ExportedSpan.added(
                    analysis,
                    span,
                    "syscalls_left_out",
                    start,
                    start,
                    new ExportedSpan.Content(tags, List.of(), List.of())));
        }
        return added;
    }

    private ExportedSpan spanOf(int parent, SpanCalls.Stored call) {
        List<SpanDetails.Tag> tags = new ArrayList<>();
        JsonValues.present(
                        "category", Words.id(call.category()),
                        "arguments", call.arguments(),
                        "result", call.result(),
                        "errno", call.errno(),
                        "file", call.file(),
                        "thread", call.thread(),
                        "tid", (long) call.tid(),
                        "quality", call.quality(),
                        "logs_left_out", call.insideLeftOut() == 0 ? null : (Object) (long) call.insideLeftOut())
                .forEach((key, value) -> tags.add(ExportedSpan.tag(key, requireNonNull(value))));
        List<SpanDetails.Note> logs = new ArrayList<>(List.of(log(call.start(), "entry_raw", call.arguments())));
        call.inside().forEach(event -> logs.add(log(event.time(), event.name(), event.fields())));
        if (call.result() != null) {
            logs.add(log(call.end(), "exit_raw", "ret=" + call.outcome()));
        }
        return ExportedSpan.added(
                analysis,
                parent,
                "syscall_" + call.name(),
                call.start(),
                call.end(),
                new ExportedSpan.Content(tags, logs, List.of()));
    }

    private static SpanDetails.Note log(long time, String name, String fields) {
        return new SpanDetails.Note(
                time, name, fields.isEmpty() ? List.of() : List.of(new SpanDetails.Tag("fields", fields)));
    }
}

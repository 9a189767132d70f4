package org.spanwake.engine.internal.output.traces;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.text.Words;

/** A span's system calls as spans below it, named as Skua names them, with the tracepoints inside each as its logs. */
public final class SyscallSpans implements ChildSpans {
    private final Analysis analysis;
    private final SpanSyscalls calls;
    private final int most;

    /** Of a span with more than {@code most} calls the longest are taken, and one further span counts the rest. */
    public SyscallSpans(Analysis analysis, SpanSyscalls calls, int most) {
        this.analysis = analysis;
        this.calls = calls;
        this.most = most;
    }

    @Override
    public List<ExportedSpan> below(int span) {
        List<ExportedSpan> added = new ArrayList<>();
        calls.longest(span, most).forEach(call -> added.add(spanOf(span, call)));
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

    private ExportedSpan spanOf(int parent, SpanSyscalls.Stored call) {
        List<SpanDetails.Tag> tags = new ArrayList<>();
        Json.present(
                        "category", Words.id(call.category()),
                        "arguments", call.arguments(),
                        "result", call.result(),
                        "errno", call.errno(),
                        "file", call.file(),
                        "thread", call.caller().name(),
                        "tid", (long) call.caller().tid(),
                        "quality", call.quality(),
                        "logs_left_out",
                                call.tracepointsLeftOut() == 0 ? null : (Object) (long) call.tracepointsLeftOut())
                .forEach((key, value) -> tags.add(ExportedSpan.tag(key, requireNonNull(value))));
        List<SpanDetails.Note> logs = new ArrayList<>(List.of(log(call.start(), "entry_raw", call.arguments())));
        call.tracepoints().forEach(event -> logs.add(log(event.time(), event.name(), event.fields())));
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

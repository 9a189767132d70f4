package org.spanwake.engine.internal.output.traces;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.syscalls.SpanSyscalls;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.text.Words;

/**
 * Adds a span's system calls as spans below it, named as Skua names them. The tracepoints inside a call are its logs.
 *
 * @param most how many calls to add to one span. The longest are taken, and one further span counts the rest
 */
public record SyscallSpans(Analysis analysis, SpanSyscalls calls, int most) implements ChildSpans {
    @Override
    public List<ExportedSpan> below(int span) {
        List<ExportedSpan> added = new ArrayList<>();
        calls.longest(span, most).forEach(call -> added.add(spanOf(span, call)));
        long leftOut = calls.count(span) - added.size();
        if (leftOut > 0) {
            long start = analysis.spans().start(span);
            List<SpanDetails.Tag> tags = List.of(ExportedSpan.tag("syscalls_left_out", leftOut));
            ExportedSpan.Content content = new ExportedSpan.Content(tags, List.of(), List.of());
            added.add(ExportedSpan.added(analysis, span, "syscalls_left_out", start, start, content));
        }
        return added;
    }

    private ExportedSpan spanOf(int parent, SpanSyscalls.Stored call) {
        long logsLeftOut = call.tracepointsLeftOut();
        List<SpanDetails.Tag> tags = ExportedSpan.tags(
                "category", Words.id(call.category()),
                "arguments", call.arguments(),
                "result", call.result(),
                "errno", call.errno(),
                "file", call.file(),
                "thread", call.caller().name(),
                "tid", (long) call.caller().tid(),
                "quality", call.quality(),
                "logs_left_out", logsLeftOut == 0 ? null : logsLeftOut);
        List<SpanDetails.Note> logs = new ArrayList<>(List.of(log(call.start(), "entry_raw", call.arguments())));
        call.tracepoints().forEach(event -> logs.add(log(event.time(), event.name(), event.fields())));
        if (call.result() != null) {
            logs.add(log(call.end(), "exit_raw", "ret=" + call.outcome()));
        }
        ExportedSpan.Content content = new ExportedSpan.Content(tags, logs, List.of());
        return ExportedSpan.added(analysis, parent, "syscall_" + call.name(), call.start(), call.end(), content);
    }

    private static SpanDetails.Note log(long time, String name, String fields) {
        return new SpanDetails.Note(
                time, name, fields.isEmpty() ? List.of() : List.of(new SpanDetails.Tag("fields", fields)));
    }
}

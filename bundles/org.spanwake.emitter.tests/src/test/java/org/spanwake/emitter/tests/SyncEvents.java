package org.spanwake.emitter.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.EventClass;

/** Reads a recording's sync events back with the project's reader. */
final class SyncEvents {
    record Line(long vtid, String logger, String kind, String service, String message, long nanos) {}

    private SyncEvents() {}

    static List<Line> read(Path folder) throws IOException {
        List<CtfTrace> traces;
        try (Stream<Path> all = Files.walk(folder)) {
            traces = CtfTrace.openAll(all.filter(CtfTrace::isTrace).toList());
        }
        List<Line> lines = new ArrayList<>();
        Selection selection = new Selection();
        for (CtfTrace trace : traces) {
            for (EventClass type : trace.metadata().events()) {
                selection.add(
                        trace,
                        type,
                        event -> lines.add(new Line(
                                event.integer(0),
                                event.text(1),
                                event.text(2),
                                event.text(3),
                                event.text(4),
                                event.integer(5))),
                        Field.integer(EventClass.CONTEXT + "vtid"),
                        Field.text("logger_name"),
                        Field.text("method_name"),
                        Field.text("class_name"),
                        Field.text("msg"),
                        Field.integer("long_millis"),
                        Field.integer(EventClass.CONTEXT + "vpid"),
                        Field.integer(EventClass.CONTEXT + "pid_ns"),
                        Field.text(EventClass.CONTEXT + "procname"));
            }
        }
        new EventReader(traces, nanos -> nanos, selection, gap -> {}, bytes -> {}).readAll();
        return lines;
    }

    /** The operations of the spans that ended. */
    static List<String> ended(Path folder) throws IOException {
        return read(folder).stream()
                .filter(line -> line.kind().equals("end"))
                .map(line -> line.message().substring(52))
                .toList();
    }

    /** A line for each event, with its thread as a letter and the ids that the application printed by their names. */
    static String story(Path folder, String printed) throws IOException {
        List<Long> threads = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        for (Line line : read(folder)) {
            if (!threads.contains(line.vtid())) {
                threads.add(line.vtid());
            }
            String text = String.join(
                    " ",
                    line.logger().equals("org.spanwake.sync.v1") ? "" : line.logger(),
                    Character.toString('a' + threads.indexOf(line.vtid())),
                    line.kind() + (line.service().isEmpty() ? "" : "@" + line.service()),
                    line.message() + (line.nanos() > 0 ? " (timed)" : ""));
            lines.append(text.strip()).append('\n');
        }
        String story = lines.toString();
        for (String line :
                printed.lines().filter(each -> each.matches("[A-Z]+=\\w+")).toList()) {
            story = story.replaceAll("\\b" + line.split("=")[1] + "\\b", line.split("=")[0]);
        }
        return story;
    }
}

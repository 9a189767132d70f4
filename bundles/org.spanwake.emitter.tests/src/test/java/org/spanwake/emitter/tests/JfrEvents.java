package org.spanwake.emitter.tests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Reads a recording's JFR files back with the JDK's reader. */
final class JfrEvents {
    private JfrEvents() {}

    static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> file.toString().endsWith(".jfr")).toList();
        }
    }

    /** In the order of their starts. A file has them in the order in which the threads' buffers were flushed. */
    static List<RecordedEvent> read(Path folder) throws IOException {
        List<RecordedEvent> events = new ArrayList<>();
        for (Path file : files(folder)) {
            events.addAll(RecordingFile.readAllEvents(file));
        }
        events.sort(Comparator.comparing(RecordedEvent::getStartTime));
        return events;
    }

    static List<RecordedEvent> read(Path folder, String type) throws IOException {
        return read(folder).stream()
                .filter(event -> event.getEventType().getName().equals(type))
                .toList();
    }

    static boolean isIn(RecordedEvent event, String method) {
        return event.getStackTrace() != null
                && event.getStackTrace().getFrames().stream()
                        .anyMatch(frame -> frame.getMethod().getName().equals(method));
    }
}

package org.spanwake.core.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.tracecompass.ctf.core.CTFException;
import org.eclipse.tracecompass.ctf.core.CTFStrings;
import org.eclipse.tracecompass.ctf.core.event.IEventDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.AbstractArrayDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.CompoundDeclaration;
import org.eclipse.tracecompass.ctf.core.event.types.FloatDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.ICompositeDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.IDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.IntegerDeclaration;
import org.eclipse.tracecompass.ctf.core.event.types.IntegerDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.SimpleDatatypeDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.StringDefinition;
import org.eclipse.tracecompass.ctf.core.event.types.VariantDefinition;
import org.eclipse.tracecompass.ctf.core.trace.CTFTrace;
import org.eclipse.tracecompass.ctf.core.trace.CTFTraceReader;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.engine.internal.source.folders.Folders;

/** Our reader against babeltrace2's event counts and against every value that Trace Compass's reader gives. */
class ReaderAgreementTest {
    private static final List<String> PUBLIC = List.of(
            "bug446190",
            "ctf-sequence-empty",
            "flipping-endianness",
            "hello-lost",
            "many-threads",
            "perf-taskset2",
            "synctraces");

    @TestFactory
    Stream<DynamicTest> ownRecordings() throws IOException {
        return Files.list(Recordings.ROOT.resolve("test-traces"))
                .map(file -> file.getFileName().toString())
                .filter(name -> name.endsWith(".tar.xz"))
                .map(name -> name.replace(".tar.xz", ""))
                .sorted()
                .map(name -> DynamicTest.dynamicTest(name, () -> {
                    Path folder = Recordings.own(name);
                    boolean stored = Files.exists(folder.resolve("event-counts.csv"));
                    assertEquals(stored ? storedCounts(folder) : babeltraceCounts(folder), counts(folder));
                    // Trace Compass 6.2 reads no CTF 2, and stops reading a stream at the flight recorder's pause.
                    if (!List.of("ctf2", "pod", "paused").contains(name)) {
                        assertSameValues(folder);
                    }
                }));
    }

    @Test
    void theLargeRecording() throws IOException {
        Path folder = Recordings.shared("traces/load");
        assertEquals(storedCounts(folder), counts(folder));
    }

    @TestFactory
    Stream<DynamicTest> publicSamples() {
        return PUBLIC.stream()
                .map(name -> DynamicTest.dynamicTest(name, () -> {
                    Path folder = Recordings.shared("public-samples/ctf/" + name);
                    // Each has at least one oracle. babeltrace2 gives up on two, and Trace Compass 6.2 on an empty
                    // sequence.
                    if (!name.equals("hello-lost") && !name.equals("synctraces")) {
                        assertEquals(babeltraceCounts(folder), counts(folder));
                    }
                    if (!name.equals("ctf-sequence-empty")) {
                        assertSameValues(folder);
                    }
                }));
    }

    /** What babeltrace2 counted when the recording was made. */
    private static Map<String, Long> storedCounts(Path folder) throws IOException {
        return Files.readAllLines(folder.resolve("event-counts.csv")).stream()
                .skip(1)
                .map(line -> line.split(","))
                .collect(Collectors.toMap(
                        cells -> cells[0], cells -> Long.parseLong(cells[1]), Long::sum, TreeMap::new));
    }

    private static Map<String, Long> babeltraceCounts(Path folder) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        Pattern event = Pattern.compile("^\\[[^]]*] (?:\\S+ )??(\\S+): [{]");
        for (Path trace : Folders.apartFromTraces(folder).traces()) {
            Process process = new ProcessBuilder("babeltrace2", "--no-delta", trace.toString())
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            process.inputReader(StandardCharsets.ISO_8859_1)
                    .lines()
                    .map(event::matcher)
                    .filter(Matcher::find)
                    .forEach(m -> counts.merge(m.group(1), 1L, Long::sum));
            assertEquals(0, process.onExit().join().exitValue());
        }
        return counts;
    }

    private static Map<String, Long> counts(Path folder) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        for (CtfTrace trace : CtfTrace.openAll(Folders.apartFromTraces(folder).traces())) {
            Selection selection = new Selection();
            for (EventClass type : trace.metadata().events()) {
                selection.add(trace, type, event -> counts.merge(type.name(), 1L, Long::sum));
            }
            new EventReader(List.of(trace), time -> time, selection, gap -> {}, bytes -> {}).readAll();
        }
        return counts;
    }

    private static void assertSameValues(Path folder) throws IOException, CTFException {
        for (Path trace : Folders.apartFromTraces(folder).traces()) {
            Map<Integer, List<String>> theirs = theirEvents(trace);
            Map<Integer, List<String>> ours = ourEvents(CtfTrace.open(trace));
            assertEquals(theirs.keySet(), ours.keySet());
            for (int cpu : theirs.keySet()) {
                for (int i = 0; i < theirs.get(cpu).size(); i++) {
                    assertEquals(theirs.get(cpu).get(i), ours.get(cpu).get(i), trace + ", CPU " + cpu + ", event " + i);
                }
                assertEquals(theirs.get(cpu).size(), ours.get(cpu).size());
            }
        }
    }

    private static Map<Integer, List<String>> ourEvents(CtfTrace trace) throws IOException {
        Map<Integer, List<String>> events = new TreeMap<>();
        Selection selection = new Selection();
        for (EventClass type : trace.metadata().events()) {
            List<Field> fields = new ArrayList<>();
            leaves(EventClass.CONTEXT, type.commonContext(), fields);
            leaves(EventClass.CONTEXT, type.specificContext(), fields);
            leaves("", type.payload(), fields);
            Consumer<Event> handler = event -> {
                Map<String, Object> values = new TreeMap<>();
                IntStream.range(0, fields.size())
                        .filter(event::has)
                        .forEach(slot -> values.put(fields.get(slot).path(), value(event, slot, fields.get(slot))));
                events.computeIfAbsent(event.cpu(), cpu -> new ArrayList<>())
                        .add(event.time() + " " + type.name() + values);
            };
            selection.add(trace, type, handler, fields.toArray(Field[]::new));
        }
        new EventReader(List.of(trace), time -> time, selection, gap -> {}, bytes -> {}).readAll();
        return events;
    }

    private static void leaves(String path, FieldClass type, List<Field> fields) {
        if (type instanceof FieldClass.Struct struct) {
            struct.members().forEach(member -> leaves(path + member.name() + ".", member.type(), fields));
        } else if (type instanceof FieldClass.Variant variant) {
            variant.options().forEach(option -> leaves(path + option.name() + ".", option.type(), fields));
        } else if (Field.Shape.of(type) != null) {
            fields.add(new Field(path.substring(0, path.length() - 1), Field.Shape.of(type), true));
        }
    }

    private static Object value(Event event, int slot, Field field) {
        return switch (field.shape()) {
            case INTEGER -> event.integer(slot);
            case TEXT -> ascii(event.text(slot));
            case INTEGERS ->
                IntStream.range(0, event.length(slot))
                        .mapToObj(i -> event.element(slot, i))
                        .toList();
        };
    }

    /** Trace Compass takes each byte for a character. */
    private static String ascii(String text) {
        return text.replaceAll("[^\\x00-\\x7F]+", "?");
    }

    private static Map<Integer, List<String>> theirEvents(Path trace) throws CTFException {
        Map<Integer, List<String>> events = new TreeMap<>();
        Map<Integer, Long> reached = new HashMap<>();
        try (CTFTraceReader reader = new CTFTraceReader(new CTFTrace(trace.toFile()))) {
            for (; reader.hasMoreEvents(); reader.advance()) {
                IEventDefinition event = reader.getCurrentEventDef();
                // It makes up an event for each loss.
                if (!event.getDeclaration().getName().equals(CTFStrings.LOST_EVENT_NAME)) {
                    Map<String, Object> values = new TreeMap<>();
                    flatten(EventClass.CONTEXT, event.getContext(), values);
                    flatten("", event.getFields(), values);
                    // We never let a stream's time go back.
                    long time = reached.merge(event.getCPU(), event.getTimestamp(), Math::max);
                    events.computeIfAbsent(event.getCPU(), cpu -> new ArrayList<>())
                            .add(time + " " + event.getDeclaration().getName() + values);
                }
            }
        }
        return events;
    }

    private static void flatten(String prefix, IDefinition field, Map<String, Object> values) {
        String path = prefix.replaceFirst("\\.$", "");
        if (field instanceof ICompositeDefinition struct && !(field instanceof AbstractArrayDefinition)) {
            struct.getFieldNames()
                    .forEach(name -> flatten(
                            prefix + name.replaceAll("(^|\\.)_", "$1") + ".", struct.getDefinition(name), values));
        } else if (field instanceof VariantDefinition variant) {
            flatten(
                    prefix + variant.getCurrentFieldName().replaceFirst("^_", "") + ".",
                    variant.getCurrentField(),
                    values);
        } else if (field instanceof SimpleDatatypeDefinition integer && path.endsWith("]")) {
            // In a structure of fixed size, it makes a member of each element of an array.
            values.merge(
                    path.substring(0, path.lastIndexOf('.')),
                    List.of(integer.getIntegerValue()),
                    (a, b) -> Stream.concat(((List<?>) a).stream(), ((List<?>) b).stream())
                            .toList());
        } else if (field instanceof SimpleDatatypeDefinition integer) {
            values.put(path, integer.getIntegerValue());
        } else if (field instanceof FloatDefinition real) {
            values.put(
                    path,
                    real.getDeclaration().getExponent() + real.getDeclaration().getMantissa() == Float.SIZE
                            ? Integer.toUnsignedLong(Float.floatToIntBits((float) real.getValue()))
                            : Double.doubleToLongBits(real.getValue()));
        } else if (field instanceof StringDefinition text) {
            values.put(path, ascii(text.getValue()));
        } else if (field instanceof AbstractArrayDefinition array) {
            CompoundDeclaration declaration = (CompoundDeclaration) array.getDeclaration();
            if (declaration.isString()) {
                values.put(path, ascii(array.toString()));
            } else if (declaration.getElementType() instanceof IntegerDeclaration element) {
                // It sign-extends the elements of a byte array, whatever their type.
                long mask = element.isSigned() ? -1 : -1L >>> (Long.SIZE - element.getLength());
                values.put(
                        path,
                        array.getDefinitions().stream()
                                .map(e -> ((IntegerDefinition) e).getValue() & mask)
                                .toList());
            }
        }
    }
}

package org.spanwake.ctf;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.ctf.model.CtfException;

class Ctf2Test {
    private static final String PREAMBLE = """
            #{"type": "preamble", "version": 2}
            #{"type": "field-class-alias", "name": "u8", "field-class":
              {"type": "fixed-length-unsigned-integer", "length": 8, "byte-order": "little-endian"}}
            #{"type": "clock-class", "id": "c", "uid": "boot", "frequency": 1000}
            #{"type": "data-stream-class", "event-record-header-field-class": {"type": "structure", "member-classes": [
              {"name": "when", "field-class":
                {"type": "variable-length-unsigned-integer", "roles": ["default-clock-timestamp"]}}]},
              "event-record-common-context-field-class": {"type": "structure", "member-classes": [
                {"name": "n", "field-class": "u8"}]}}
            """;

    @TempDir
    Path folder;

    private void write(String members, String hex) throws IOException {
        write(PREAMBLE, members, hex);
    }

    private void write(String preamble, String members, String hex) throws IOException {
        String event = """
                #{"type": "event-record-class", "name": "e",
                  "payload-field-class": {"type": "structure", "member-classes": [%s]}}""";
        Files.writeString(folder.resolve("metadata"), (preamble + event.formatted(members)).replace('#', '\u001e'));
        Traces.write(folder.resolve("s"), HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    @Test
    void readsTheFieldClassesThatLttngDoesNotUseYet() throws IOException {
        String first = "AC02 02 7E 0A0B 07 00 6800 0001 0000 3F800000";
        String second = "AD02 00 8001 00 01 00000000";
        write("""
                {"name": "signed", "field-class": {"type": "variable-length-signed-integer"}},
                {"name": "blob", "field-class": {"type": "dynamic-length-blob",
                  "length-field-location": {"origin": "event-record-common-context", "path": ["n"]}}},
                {"name": "on", "field-class":
                      {"type": "fixed-length-boolean", "length": 8, "byte-order": "big-endian"}},
                {"name": "inner", "field-class": {"type": "structure", "member-classes": [
                  {"name": "on", "field-class": "u8"},
                  {"name": "maybe", "field-class": {"type": "optional",
                      "selector-field-location": {"path": [null, "on"]},
                    "field-class": {"type": "null-terminated-string", "encoding": "utf-16le"}}}]}},
                {"name": "real", "field-class":
                  {"type": "fixed-length-floating-point-number", "length": 32, "byte-order": "big-endian"}}
                """, first + second);
        assertEquals(
                List.of("300000000 e -2 [10, 11] h\u0100 " + Float.floatToIntBits(1), "301000000 e 128 [] - 0"),
                Traces.read(
                        folder,
                        Field.integer("signed"),
                        Field.integers("blob"),
                        Field.text("inner.maybe.value"),
                        Field.integer("real")));
        assertEquals("boot", CtfTrace.open(folder).metadata().clock().identity());
    }

    /** The values of {@code nine} and {@code five} are those of babeltrace's own test of reversing. */
    @Test
    void aReversedBitOrderIsRead() throws IOException {
        String integer = """
                {"type": "fixed-length-%s-integer", "length": %d, "byte-order": "%s-endian", "bit-order": "%s"}""";
        String reversedByte = integer.formatted("unsigned", 8, "little", "last-to-first");
        write(
                """
                {"name": "byte", "field-class": %s},
                {"name": "big", "field-class": %s},
                {"name": "list", "field-class": {"type": "static-length-array", "length": 2,
                  "element-field-class": %s}},
                {"name": "nine", "field-class": %s},
                {"name": "five", "field-class": %s},
                {"name": "padding", "field-class": %s}
                """.formatted(
                                reversedByte,
                                integer.formatted("unsigned", 16, "big", "first-to-last"),
                                reversedByte,
                                integer.formatted("unsigned", 9, "little", "last-to-first"),
                                integer.formatted("signed", 5, "little", "last-to-first"),
                                integer.formatted("unsigned", 2, "little", "first-to-last")),
                "01 00 01 C000 8040 DA17".repeat(3));
        assertEquals(
                Collections.nCopies(3, "1000000 e 128 3 [1, 2] " + 0b010110111 + " -6"),
                Traces.read(
                        folder,
                        Field.integer("byte"),
                        Field.integer("big"),
                        Field.integers("list"),
                        Field.integer("nine"),
                        Field.integer("five")));
    }

    private static String withSecondClock(String clockOfStream) {
        return PREAMBLE.replace("#{\"type\": \"data-stream-class\",", """
                #{"type": "clock-class", "id": "seconds", "frequency": 1}
                #{"type": "data-stream-class", "default-clock-class-id": "%s",
                """.formatted(clockOfStream));
    }

    @ParameterizedTest
    @CsvSource({"c, 7000000 e", "seconds, 7000000000 e"})
    void ofSeveralClocksTheStreamsOwnTimesItsEvents(String clock, String event) throws IOException {
        write(withSecondClock(clock), "", "07 00");
        assertEquals(List.of(event), Traces.read(folder));
    }

    @Test
    void streamsOnDifferentClocksAreRefusedButNotCalledDamaged() throws IOException {
        write(withSecondClock("c") + """
                #{"type": "data-stream-class", "id": 1, "default-clock-class-id": "seconds"}
                """, "", "");
        String message =
                assertThrows(CtfException.class, () -> CtfTrace.open(folder)).getMessage();
        assertTrue(message.contains("several clocks [c, seconds]") && !message.contains("Copy"), message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"name\": \"x\", \"field-class\": \"u9\"}| fragment 5: the alias 'u9' is not known",
                "{\"name\": \"x\", \"field-class\": {\"type\": \"quaternion\"}}| 'quaternion' is not one of CTF 2",
                "{\"name\": \"x\"}| 'field-class' is missing",
                "{\"name\"| not JSON"
            })
    void faultyMetadataIsNamed(String members, String cause) throws IOException {
        write(members, "");
        String message =
                assertThrows(CtfException.class, () -> CtfTrace.open(folder)).getMessage();
        assertTrue(message.contains(cause), message);
    }
}

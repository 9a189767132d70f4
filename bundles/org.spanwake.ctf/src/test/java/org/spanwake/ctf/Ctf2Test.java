package org.spanwake.ctf;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        String event = """
                #{"type": "event-record-class", "name": "e",
                  "payload-field-class": {"type": "structure", "member-classes": [%s]}}""";
        Files.writeString(folder.resolve("metadata"), (PREAMBLE + event.formatted(members)).replace('#', '\u001e'));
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

package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On BTF that is laid out by hand, as the kernel's Documentation/bpf/btf.rst describes it. */
class KernelTypesTest {
    private static final String NAMES = "\0int\0rq\0cpu\0lock\0";

    @TempDir
    Path folder;

    /** An int, a declaration of rq, a struct of lock and cpu, and rq: an int and that struct, unnamed, at byte 16. */
    private KernelTypes types() throws IOException {
        int[] types = Stream.of(
                        new int[] {1, 1 << 24, 4, 32},
                        new int[] {5, 7 << 24, 0},
                        new int[] {0, 4 << 24 | 2, 8, 12, 1, 0, 8, 1, 32},
                        new int[] {5, 4 << 24 | 2, 24, 1, 1, 0, 0, 3, 128})
                .flatMapToInt(IntStream::of)
                .toArray();
        ByteBuffer file =
                ByteBuffer.allocate(24 + 4 * types.length + NAMES.length()).order(ByteOrder.nativeOrder());
        file.putShort((short) 0xEB9F).put((byte) 1).put((byte) 0);
        IntStream.concat(IntStream.of(24, 0, 4 * types.length, 4 * types.length, NAMES.length()), IntStream.of(types))
                .forEach(file::putInt);
        file.put(NAMES.getBytes(StandardCharsets.US_ASCII));
        return new KernelTypes(Files.write(folder.resolve("vmlinux"), file.array()));
    }

    @Test
    void aFieldIsFoundWithinAnUnnamedStruct() throws IOException {
        assertEquals(20, types().offset("rq", "cpu"));
    }

    @Test
    void aMissingFieldAndAnotherFileAreErrors() {
        assertThrows(IOException.class, () -> types().offset("rq", "cp"));
        assertThrows(
                IOException.class, () -> new KernelTypes(Files.writeString(folder.resolve("text"), "x".repeat(99))));
    }
}

package org.spanwake.cli.record;

import com.carrotsearch.hppc.IntArrayList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds where the fields of the kernel's structures are, from the type information (BTF) that it publishes. */
final class KernelTypes {
    private static final short MAGIC = (short) 0xEB9F;
    private static final int STRUCT = 4;
    private static final int UNION = 5;
    /** The size of a type's record, and also of each member of a structure. */
    private static final int RECORD = 12;
    // By kind of type, the bytes that follow its record: once, and for each of its items.
    private static final int[] EXTRA = {0, 4, 0, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 4, 0, 0};
    private static final int[] PER_ITEM = {0, 0, 0, 0, 12, 12, 8, 0, 0, 0, 0, 0, 0, 8, 0, 12, 0, 0, 0, 12};

    private final ByteBuffer data;
    private final int strings;
    /** Where each type's record is. The type with the id 1 is first. */
    private final IntArrayList types = new IntArrayList();

    KernelTypes(Path file) throws IOException {
        data = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
        if (data.limit() < 2 * RECORD || data.getShort(0) != MAGIC) {
            throw new IOException(file + " holds no BTF");
        }
        int header = data.getInt(4);
        strings = header + data.getInt(16);
        int start = header + data.getInt(8);
        for (int at = start; at < start + data.getInt(12); ) {
            int kind = kind(at);
            if (kind >= EXTRA.length) {
                throw new IOException(file + " has a newer kind of type, " + kind);
            }
            types.add(at);
            at += RECORD + EXTRA[kind] + PER_ITEM[kind] * items(at);
        }
    }

    /** The offset of a field in bytes. */
    int offset(String structure, String field) throws IOException {
        return IntStream.of(types.toArray())
                .filter(type -> kind(type) == STRUCT && isNamed(type, structure))
                .flatMap(type -> bitOffsets(type, field))
                .map(bits -> bits / Byte.SIZE)
                .findFirst()
                .orElseThrow(() -> new IOException("the kernel's struct " + structure + " has no field " + field));
    }

    /** Looks in a structure, and in the unnamed structures and unions within it. */
    private IntStream bitOffsets(int type, String field) {
        int members = kind(type) == STRUCT || kind(type) == UNION ? items(type) : 0;
        return IntStream.rangeClosed(1, members).map(i -> type + RECORD * i).flatMap(member -> {
            int bits = data.getInt(member + 8) & 0xFFFFFF;
            if (isNamed(member, "")) {
                return bitOffsets(types.get(data.getInt(member + 4) - 1), field).map(inner -> bits + inner);
            }
            return isNamed(member, field) ? IntStream.of(bits) : IntStream.empty();
        });
    }

    private int kind(int type) {
        return data.getInt(type + 4) >>> 24 & 0x1F;
    }

    private int items(int type) {
        return data.getInt(type + 4) & 0xFFFF;
    }

    private boolean isNamed(int record, String name) {
        byte[] wanted = (name + '\0').getBytes(StandardCharsets.US_ASCII);
        int at = strings + data.getInt(record);
        return Arrays.equals(data.array(), at, Math.min(data.limit(), at + wanted.length), wanted, 0, wanted.length);
    }
}

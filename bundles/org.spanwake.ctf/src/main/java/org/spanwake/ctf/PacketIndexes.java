package org.spanwake.ctf;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Compares stream files with the indexes of their packets, which LTTng writes in each trace's {@code index/}. */
final class PacketIndexes {
    private static final int MAGIC = 0xC1F1DCC1;
    private static final int HEADER_BYTES = 16;
    private static final int ENTRY_SIZE_AT = 12;

    /** An entry starts with its packet's offset, two sizes and the time of its start. */
    private static final int BEGIN_AT = 24;

    /** A stream file's last packet, by the file's name and the packet's start. It is the same in any copy. */
    private record LastPacket(String file, long offset, long begin) {}

    private PacketIndexes() {}

    static List<String> missingFiles(List<Path> folders) throws IOException {
        Map<LastPacket, String> missing = new LinkedHashMap<>();
        Set<LastPacket> present = new HashSet<>();
        for (Path folder : folders) {
            for (Path index : indexesIn(folder)) {
                Path file = folder.resolve(index.getFileName().toString().replaceFirst("\\.idx$", ""));
                LastPacket last = lastPacket(index, file.getFileName().toString());
                if (!Files.exists(file)) {
                    missing.put(last, file + ": this file is gone");
                } else if (Files.size(file) <= last.offset) {
                    missing.put(last, file + ": the end of this file is gone");
                } else {
                    present.add(last);
                }
            }
        }
        missing.keySet().removeAll(present);
        return List.copyOf(missing.values());
    }

    private static List<Path> indexesIn(Path folder) throws IOException {
        if (!Files.isDirectory(folder.resolve("index")) || !Files.isReadable(folder.resolve("index"))) {
            return List.of();
        }
        try (Stream<Path> listed = Files.list(folder.resolve("index"))) {
            return listed.filter(index -> index.getFileName().toString().matches("[^.].*\\.idx"))
                    .filter(Files::isRegularFile)
                    .sorted()
                    .toList();
        }
    }

    /** Its offset is -1 if the index lists no packet, or is none. */
    private static LastPacket lastPacket(Path index, String name) throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(index.toFile(), "r")) {
            if (in.length() > HEADER_BYTES && in.readInt() == MAGIC) {
                in.seek(ENTRY_SIZE_AT);
                int size = in.readInt();
                long entries = size < BEGIN_AT + Long.BYTES ? 0 : (in.length() - HEADER_BYTES) / size;
                if (entries > 0) {
                    in.seek(HEADER_BYTES + (entries - 1) * size);
                    long offset = in.readLong();
                    in.skipBytes(BEGIN_AT - Long.BYTES);
                    return new LastPacket(name, offset, in.readLong());
                }
            }
            return new LastPacket(name, -1, 0);
        }
    }
}

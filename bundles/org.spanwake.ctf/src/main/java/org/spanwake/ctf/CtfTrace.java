package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.ctf.decode.DecodeException;
import org.spanwake.ctf.decode.FieldInterpreter;
import org.spanwake.ctf.decode.StreamLayout;
import org.spanwake.ctf.metadata.MetadataFile;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.StreamClass;

/** A CTF trace on disk, opened for reading: its metadata, and its files grouped into streams. */
public final class CtfTrace {
    private static final String METADATA = "metadata";

    /** The files of one stream, oldest first. There are several where the tracer rotated them. */
    record DataStream(StreamClass type, int cpu, List<Path> files) {}

    /** A stream file and its first packet, which says what stream the file belongs to. */
    private record Head(Path file, Packet packet) {}

    private final List<Path> folders;
    private final Path metadataFile;
    private final Metadata metadata;
    private final Map<StreamClass, StreamLayout> layouts = new IdentityHashMap<>();
    private final List<DataStream> streams = new ArrayList<>();
    private final Map<Path, String> unreadable = new LinkedHashMap<>();
    private long bytes;

    private CtfTrace(List<Path> folders, Path metadataFile, Metadata metadata) throws IOException {
        this.folders = folders;
        this.metadataFile = metadataFile;
        this.metadata = metadata;
        try {
            if (metadata.streams().isEmpty()) {
                throw new MetadataException("it declares no stream");
            }
            metadata.streams()
                    .forEach(stream -> layouts.put(stream, new StreamLayout(metadata.packetHeader(), stream)));
        } catch (MetadataException e) {
            throw MetadataFile.unreadable(metadataFile, e);
        }
        findStreams();
    }

    public static boolean isTrace(Path folder) {
        return Files.isRegularFile(folder.resolve(METADATA));
    }

    /** Whether a file with these first bytes is a stream of some trace. */
    public static boolean isStream(byte[] head) {
        int magic = head.length < Integer.BYTES ? 0 : ByteBuffer.wrap(head).getInt();
        return magic == (int) PacketFile.MAGIC || Integer.reverseBytes(magic) == (int) PacketFile.MAGIC;
    }

    public static CtfTrace open(Path folder) throws IOException {
        return openAll(List.of(folder)).get(0);
    }

    /** Opens trace folders. Folders with the same uuid, such as a session's chunks or snapshots, become one trace. */
    public static List<CtfTrace> openAll(List<Path> folders) throws IOException {
        return openAll(folders, (folder, failure) -> {
            throw failure;
        });
    }

    /** Is told of a folder whose metadata cannot be read. It may throw the failure again. */
    @FunctionalInterface
    public interface Unreadable {
        void accept(Path folder, CtfException failure) throws IOException;
    }

    /** Opens those of some trace folders whose metadata can be read. */
    public static List<CtfTrace> openAll(List<Path> folders, Unreadable onUnreadable) throws IOException {
        Map<Path, Metadata> parsed = new HashMap<>();
        Map<Path, String> truncationNotes = new HashMap<>();
        Map<Object, List<Path>> groups = new LinkedHashMap<>();
        for (Path folder : folders) {
            Metadata metadata;
            try {
                metadata = MetadataFile.read(folder.resolve(METADATA), note -> truncationNotes.put(folder, note));
            } catch (CtfException e) {
                onUnreadable.accept(folder, e);
                continue;
            }
            parsed.put(folder, metadata);
            groups.computeIfAbsent(metadata.uuid().isEmpty() ? folder : metadata.uuid(), key -> new ArrayList<>())
                    .add(folder);
        }
        List<CtfTrace> traces = new ArrayList<>();
        for (List<Path> group : groups.values()) {
            // Metadata only grows during a session, so the fullest copy describes every chunk.
            Path fullest = Collections.max(
                    group,
                    Comparator.comparingInt(folder ->
                            requireNonNull(parsed.get(folder)).events().size()));
            try {
                CtfTrace trace = new CtfTrace(group, fullest.resolve(METADATA), requireNonNull(parsed.get(fullest)));
                Stream.ofNullable(truncationNotes.get(fullest))
                        .forEach(note -> trace.unreadable.put(trace.metadataFile, note));
                traces.add(trace);
            } catch (CtfException e) {
                onUnreadable.accept(fullest, e);
            }
        }
        return traces;
    }

    private void findStreams() throws IOException {
        Map<Object, List<Head>> groups = new LinkedHashMap<>();
        for (Path file : files()) {
            PacketFile packets = packets(file);
            long size = packets.remainingBytes();
            try {
                if (packets.hasNext()) {
                    Packet first = packets.next(new FieldInterpreter());
                    Object key = first.instance() < 0 && first.cpu() < 0
                            ? file
                            : List.of(first.streamClass().id(), first.instance(), first.cpu());
                    groups.computeIfAbsent(key, k -> new ArrayList<>()).add(new Head(file, first));
                    bytes += size;
                }
            } catch (DecodeException e) {
                unreadable.put(file, packets.describe(e.getMessage()));
            }
        }
        for (List<Head> heads : groups.values()) {
            heads.sort(Comparator.comparingLong((Head head) -> head.packet().begin())
                    .thenComparing(Head::file, CtfTrace::fullerFirst));
            Packet first = heads.get(0).packet();
            streams.add(new DataStream(
                    first.streamClass(),
                    first.cpu(),
                    heads.stream().map(Head::file).toList()));
        }
    }

    /** Orders two copies of a stream file. Where they first differ, an unfinished copy has ended or has zeros. */
    private static int fullerFirst(Path a, Path b) {
        try {
            long offset = Files.mismatch(a, b);
            return offset < 0 ? 0 : Integer.compare(byteAt(b, offset), byteAt(a, offset));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int byteAt(Path file, long offset) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(offset);
            return in.read();
        }
    }

    /** Whether some file of a stream has the whole of a packet that another has only the start of. */
    boolean hasWholeCopy(DataStream stream, Packet cut) throws IOException {
        FieldInterpreter interpreter = new FieldInterpreter();
        for (Path file : stream.files()) {
            PacketFile packets = packets(file);
            try {
                while (packets.hasNext()) {
                    Packet packet = packets.next(interpreter);
                    if (packet.begin() > cut.begin()) {
                        break;
                    } else if (packet.timed()
                            && !packet.cutOff()
                            && packet.begin() == cut.begin()
                            && packet.end() == cut.end()) {
                        return true;
                    }
                }
            } catch (DecodeException damaged) {
                continue;
            }
        }
        return false;
    }

    private List<Path> files() throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path folder : folders) {
            try (Stream<Path> listed = Files.list(folder)) {
                listed.filter(Files::isRegularFile)
                        .filter(file -> !file.endsWith(METADATA)
                                && !file.getFileName().toString().startsWith("."))
                        .sorted()
                        .forEach(files::add);
            }
        }
        return files;
    }

    public List<Path> folders() {
        return folders;
    }

    public Path metadataFile() {
        return metadataFile;
    }

    public Metadata metadata() {
        return metadata;
    }

    /** The total size of the stream files. */
    public long bytes() {
        return bytes;
    }

    /**
     * Describes what was left out of the trace, with the reason: files whose first packet cannot be read, and a last
     * declaration that is cut off in the metadata.
     */
    public Map<Path, String> unreadableFiles() {
        return unreadable;
    }

    /** Describes the stream files that are gone or shorter than the tracer's index says, unless a copy is whole. */
    public List<String> missingFiles() throws IOException {
        return PacketIndexes.missingFiles(folders);
    }

    /** Whether some stream may hold this CPU's events: it is that CPU's stream, or it names no CPU. */
    public boolean hasCpu(int cpu) {
        return streams.stream().anyMatch(stream -> stream.cpu() == cpu || stream.cpu() < 0);
    }

    /** The CPU of each stream, or -1 for a stream that names none. */
    public IntStream cpus() {
        return streams.stream().mapToInt(DataStream::cpu);
    }

    List<DataStream> streams() {
        return streams;
    }

    StreamLayout layout(StreamClass stream) {
        return requireNonNull(layouts.get(stream));
    }

    PacketFile packets(Path file) throws IOException {
        return new PacketFile(file, metadata, layouts);
    }

    /**
     * The trace's time range in Unix nanoseconds, from the start of the first packet to the end of the last undamaged
     * one. Reads only packet headers.
     */
    public LongSummaryStatistics extent() throws IOException {
        LongSummaryStatistics times = new LongSummaryStatistics();
        for (DataStream stream : streams) {
            for (Path file : stream.files()) {
                addTimes(packets(file), times);
            }
        }
        return times;
    }

    private static void addTimes(PacketFile packets, LongSummaryStatistics times) throws IOException {
        FieldInterpreter interpreter = new FieldInterpreter();
        try {
            while (packets.hasNext()) {
                Packet packet = packets.next(interpreter);
                times.accept(packet.begin());
                times.accept(packet.end());
            }
        } catch (DecodeException damaged) {
            return;
        }
    }
}

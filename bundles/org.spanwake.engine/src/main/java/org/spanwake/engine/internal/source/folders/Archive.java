package org.spanwake.engine.internal.source.folders;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveException;
import org.apache.commons.compress.archivers.ArchiveStreamFactory;
import org.apache.commons.compress.archivers.sevenz.SevenZArchiveEntry;
import org.apache.commons.compress.archivers.sevenz.SevenZFile;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.spanwake.engine.internal.io.Compression;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.text.Words;

/** Unpacks a tar, zip or 7z archive. Only folders and plain files are made, and none may lie outside the target. */
final class Archive {
    static final Set<String> FORMATS =
            Set.of(ArchiveStreamFactory.TAR, ArchiveStreamFactory.ZIP, ArchiveStreamFactory.SEVEN_Z);

    /** Traces compress 10 to 50 times. Packets that are nearly all padding compress more, but they are few. */
    static final Compression.Limit EXPANSION = new Compression.Limit(1000, 256L << 20);

    /** With buffers for each process, a trace has two files for each process and CPU. */
    private static final int MAX_ENTRIES = 1_000_000;

    private static final int MAX_DECODER_KIB = 256 << 10;

    /** How much the archives in one file may still unpack to, with those inside them. */
    static final class Allowance {
        private long bytes;
        private int entries = MAX_ENTRIES;

        Allowance(Path file) throws IOException {
            bytes = EXPANSION.bytesFor(Files.size(file));
        }
    }

    private final Path file;
    private final Path target;
    private final Allowance allowance;
    private final byte[] buffer = new byte[1 << 16];

    /** Where each symbolic link would be, and where it would lead. */
    private final Map<Path, String> links = new LinkedHashMap<>();

    Archive(Path file, Path target, Allowance allowance) {
        this.file = file;
        this.target = target;
        this.allowance = allowance;
    }

    /** The name of the format of an archive with these first bytes, or the empty string if it is none. */
    static String formatOf(byte[] head) {
        try {
            return ArchiveStreamFactory.detect(new ByteArrayInputStream(head));
        } catch (ArchiveException notAnArchive) {
            return "";
        }
    }

    /** Whether a zip file is a Java program. Those often lie beside a recording, and hold none. */
    static boolean isJar(Path file) {
        try (ZipFile zip =
                ZipFile.builder().setPath(file).setIgnoreLocalFileHeader(true).get()) {
            return zip.getEntry("META-INF/MANIFEST.MF") != null;
        } catch (IOException unreadable) {
            return false;
        }
    }

    /**
     * Unpacks the archive, which messages call {@code label}.
     *
     * @return the symbolic links that lead out of it, which were not made
     */
    List<Path> unpack(String format, String label) throws IOException {
        try {
            switch (format) {
                case ArchiveStreamFactory.ZIP -> unpackZip();
                case ArchiveStreamFactory.SEVEN_Z -> unpack7z();
                default -> unpackTar();
            }
            return links.keySet().stream().filter(this::leadsOut).toList();
        } catch (LimitException e) {
            throw new InputException(label + ": " + e.getMessage() + ".");
        } catch (IOException | IllegalArgumentException e) {
            String cause = e instanceof EOFException || e.getMessage() == null ? "it ends too early" : e.getMessage();
            throw new InputException(label + ": the archive cannot be unpacked (" + cause
                    + "). Copy it again, or unpack it yourself and give the folder.");
        }
    }

    private boolean leadsOut(Path link) {
        Path destination = link.resolveSibling(requireNonNull(links.get(link))).normalize();
        return !destination.startsWith(target) || !(Files.exists(destination) || links.containsKey(destination));
    }

    private void unpackTar() throws IOException {
        try (WholeTar in = new WholeTar(Compression.open(file, EXPANSION))) {
            for (TarArchiveEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Path destination = placeOf(entry);
                if (entry.isSymbolicLink()) {
                    links.put(destination, entry.getLinkName());
                } else if (entry.isLink()) {
                    copyEarlier(resolveInTarget(entry.getLinkName()), destination);
                } else if (!entry.isDirectory()) {
                    copy(in, destination);
                }
            }
        }
    }

    private void copyEarlier(Path earlier, Path destination) throws IOException {
        // A file that tar was given twice is a link to itself the second time.
        if (!earlier.equals(destination)) {
            try (InputStream in = Files.newInputStream(earlier)) {
                copy(in, destination);
            }
        }
    }

    private void unpackZip() throws IOException {
        try (ZipFile zip = ZipFile.builder().setPath(file).get()) {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
                Path destination = placeOf(entry);
                if (entry.isUnixSymlink() && entry.getSize() < buffer.length) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        links.put(destination, new String(in.readNBytes(buffer.length), StandardCharsets.UTF_8));
                    }
                } else if (!entry.isDirectory()) {
                    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
                        copy(in, destination);
                        if (in.getChecksum().getValue() != entry.getCrc()) {
                            throw new IOException("'" + entry.getName() + "' fails its checksum");
                        }
                    }
                }
            }
        }
    }

    private void unpack7z() throws IOException {
        try (SevenZFile in = SevenZFile.builder()
                .setPath(file)
                .setMaxMemoryLimitKiB(MAX_DECODER_KIB)
                .get()) {
            for (SevenZArchiveEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Path destination = placeOf(entry);
                if (!entry.isDirectory()) {
                    copy(in.getInputStream(entry), destination);
                }
            }
        }
    }

    /** Counts an entry, and returns where it belongs. */
    private Path placeOf(ArchiveEntry entry) throws IOException {
        if (--allowance.entries < 0) {
            throw new LimitException("it has more than " + Words.number(MAX_ENTRIES)
                    + " entries, which is the limit. If it is sound, unpack it yourself first");
        }
        return resolveInTarget(requireNonNullElse(entry.getName(), "unnamed"));
    }

    private Path resolveInTarget(String name) throws IOException {
        // As tar does, take an absolute name to be relative. Windows writes zip files with its own separator.
        Path destination =
                target.resolve(name.replace('\\', '/').replaceFirst("^/+", "")).normalize();
        if (!destination.startsWith(target)) {
            throw new IOException("'" + name + "' lies outside the archive's folder");
        }
        return destination;
    }

    private void copy(InputStream content, Path destination) throws IOException {
        Files.createDirectories(destination.getParent());
        try (OutputStream out = Files.newOutputStream(destination)) {
            for (int count = fill(content); count > 0; count = fill(content)) {
                allowance.bytes -= count;
                if (allowance.bytes < 0) {
                    throw EXPANSION.exceeded();
                }
                try {
                    out.write(buffer, 0, count);
                } catch (IOException e) {
                    throw new LimitException("the archive cannot be unpacked into " + target.getParent() + " ("
                            + e.getMessage() + "). Free some space, or name another folder in TMPDIR");
                }
            }
        }
    }

    private int fill(InputStream content) throws IOException {
        return content.readNBytes(buffer, 0, buffer.length);
    }
}

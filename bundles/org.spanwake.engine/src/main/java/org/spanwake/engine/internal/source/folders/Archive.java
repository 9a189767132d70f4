package org.spanwake.engine.internal.source.folders;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.FileUtils;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.text.Words;

/** Unpacks a tar or zip archive. Only folders and plain files are made, and none may lie outside the target. */
public final class Archive {
    private static final Pattern NAME = Pattern.compile("(?i).*\\.(zip|tar|tgz|txz|tar\\.(gz|xz|bz2))");

    /**
     * How many times its size an archive may unpack to. Traces compress 10 to 50 times. Packets that are nearly all
     * padding compress more, but they are few.
     */
    private static final long MAX_EXPANSION = 1000;

    private static final long ALWAYS_ALLOWED_BYTES = 256L << 20;
    private static final int MAX_ENTRIES = 100_000;
    private static final int MAX_DECODER_KIB = 128 << 10;

    private final Path file;
    private final Path target;
    private final byte[] buffer = new byte[1 << 16];
    private long bytesLeft;
    private int entriesLeft = MAX_ENTRIES;

    private Archive(Path file, Path target) throws IOException {
        this.file = file;
        this.target = target;
        this.bytesLeft = Math.max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * Files.size(file));
    }

    public static boolean isArchive(Path file) {
        return Files.isRegularFile(file) && NAME.matcher(file.toString()).matches();
    }

    /** Returns a folder below {@code parent} with an archive's content. It is unpacked once and then reused. */
    public static Path unpackedIn(Path parent, Path file) throws IOException {
        String version = file.toRealPath() + " " + Files.size(file) + " " + Files.getLastModifiedTime(file);
        Path folder = parent.resolve(
                UUID.nameUUIDFromBytes(version.getBytes(StandardCharsets.UTF_8)).toString());
        if (!Files.isDirectory(folder)) {
            Path partial = Files.createTempDirectory(Files.createDirectories(parent), "unpacking-");
            try {
                unpack(file, partial);
                Files.move(partial, folder);
            } finally {
                FileUtils.deleteQuietly(partial.toFile());
            }
        }
        return folder;
    }

    static void unpack(Path file, Path target) throws IOException {
        try (InputStream raw = new BufferedInputStream(Files.newInputStream(file));
                ArchiveInputStream<?> in = open(file, raw)) {
            Archive archive = new Archive(file, target);
            for (ArchiveEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                archive.extract(entry, in);
            }
        } catch (AccessDeniedException | InputException e) {
            throw e;
        } catch (IOException | IllegalArgumentException e) {
            throw new InputException(file + ": the archive cannot be unpacked ("
                    + requireNonNullElse(e.getMessage(), "it ends too early")
                    + "). Copy it again, or unpack it yourself and give the folder.");
        }
    }

    private void extract(ArchiveEntry entry, InputStream content) throws IOException {
        Path destination = resolveInTarget(entry.getName());
        if (--entriesLeft < 0) {
            throw new IOException("it is over the limit of " + Words.number(MAX_ENTRIES) + " entries");
        } else if (entry.isDirectory() || (entry instanceof TarArchiveEntry tar && tar.isSymbolicLink())) {
            return;
        }
        Files.createDirectories(destination.getParent());
        if (entry instanceof TarArchiveEntry tar && tar.isLink()) {
            try (InputStream earlier = Files.newInputStream(resolveInTarget(tar.getLinkName()))) {
                copy(earlier, destination);
            }
        } else {
            copy(content, destination);
        }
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
        try (OutputStream out = Files.newOutputStream(destination)) {
            for (int count = content.read(buffer); count >= 0; count = content.read(buffer)) {
                bytesLeft -= count;
                if (bytesLeft < 0) {
                    throw new IOException(
                            "it expands beyond the limit of " + Words.number(MAX_EXPANSION) + " times its size");
                }
                try {
                    out.write(buffer, 0, count);
                } catch (IOException e) {
                    throw new InputException(file + ": the archive cannot be unpacked into " + target.getParent() + " ("
                            + e.getMessage() + "). Free some space, or name another folder in TMPDIR.");
                }
            }
        }
    }

    private static ArchiveInputStream<?> open(Path file, InputStream raw) throws IOException {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".zip")) {
            return new ZipArchiveInputStream(raw, StandardCharsets.UTF_8.name(), true, true);
        }
        CompressorStreamFactory compressors = new CompressorStreamFactory(true, MAX_DECODER_KIB);
        InputStream tar = name.endsWith(".tar") ? raw : compressors.createCompressorInputStream(raw);
        return new TarArchiveInputStream(tar, StandardCharsets.UTF_8.name());
    }
}

package org.spanwake.engine.internal.recording;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Unpacks a tar or zip archive. Only folders and plain files are taken, and none may lie outside the target. */
final class Archive {
    private static final Pattern NAME = Pattern.compile("(?i).*\\.(zip|tar|tgz|txz|tar\\.(gz|xz|bz2))");

    private Archive() {}

    static boolean isArchive(Path file) {
        return Files.isRegularFile(file) && NAME.matcher(file.toString()).matches();
    }

    static void unpack(Path file, Path target) throws IOException {
        try (InputStream raw = new BufferedInputStream(Files.newInputStream(file));
                ArchiveInputStream<?> in = open(file, raw)) {
            for (ArchiveEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Path place = target.resolve(entry.getName()).normalize();
                if (!place.startsWith(target)) {
                    throw new IOException("'" + entry.getName() + "' lies outside the archive's folder");
                }
                if (!entry.isDirectory()
                        && !(entry instanceof TarArchiveEntry tar && (tar.isSymbolicLink() || tar.isLink()))) {
                    Files.createDirectories(place.getParent());
                    Files.copy(in, place, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } catch (AccessDeniedException e) {
            throw e;
        } catch (IOException | InvalidPathException e) {
            throw new RecordingException(file + ": the archive cannot be unpacked ("
                    + requireNonNullElse(e.getMessage(), "it ends too early")
                    + "). Copy it again, or unpack it yourself and give the folder.");
        }
    }

    private static ArchiveInputStream<?> open(Path file, InputStream raw) throws IOException {
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".zip")) {
            return new ZipArchiveInputStream(raw);
        }
        return new TarArchiveInputStream(
                name.endsWith(".tar") ? raw : new CompressorStreamFactory(true).createCompressorInputStream(raw));
    }
}

package org.spanwake.engine.internal.index;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.recording.CgroupLog;

/** All that an analysis depends on, as text: this build, and the name, size and times of each file of a recording. */
final class Fingerprint {
    /** Any other build has another fingerprint too, because its classes may be stored differently. */
    private static final String VERSION = "spanwake index 1";

    private Fingerprint() {}

    static String of(List<Path> paths, String settings) throws IOException {
        List<String> lines = new ArrayList<>();
        Set<Object> seen = new HashSet<>();
        for (Class<?> ofModule : List.of(CtfTrace.class, Analysis.class)) {
            CodeSource source = ofModule.getProtectionDomain().getCodeSource();
            File code = new File(
                    URLDecoder.decode(source.getLocation().getPath().replace("+", "%2B"), StandardCharsets.UTF_8));
            lines.add(code.getName() + " " + code.length() + " " + code.lastModified());
        }
        for (Path path : paths) {
            Files.walkFileTree(
                    path, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                            return seen.add(requireNonNullElse(attributes.fileKey(), folder))
                                    ? FileVisitResult.CONTINUE
                                    : FileVisitResult.SKIP_SUBTREE;
                        }

                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                            lines.add(describe(file, attributes));
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFileFailed(Path file, IOException failure) {
                            lines.add(file + " cannot be read");
                            return FileVisitResult.CONTINUE;
                        }
                    });
            for (Path log : CgroupLog.above(path)) {
                lines.add(describe(log, Files.readAttributes(log, BasicFileAttributes.class)));
            }
        }
        Collections.sort(lines);
        return String.join("\n", VERSION, settings, paths.toString(), String.join("\n", lines));
    }

    /** The time of the last change to a file's inode cannot be set back, as its time of modification can. */
    private static String describe(Path file, BasicFileAttributes attributes) throws IOException {
        boolean unix = attributes.isRegularFile()
                && file.getFileSystem().supportedFileAttributeViews().contains("unix");
        FileTime changed = unix ? (FileTime) Files.getAttribute(file, "unix:ctime") : attributes.lastModifiedTime();
        return file + " " + attributes.size() + " " + attributes.fileKey() + " " + changed.to(TimeUnit.NANOSECONDS);
    }
}

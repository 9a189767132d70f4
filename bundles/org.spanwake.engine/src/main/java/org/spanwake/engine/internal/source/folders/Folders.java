package org.spanwake.engine.internal.source.folders;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The traces and files at or below a path, sorted by name. Links are followed, but each folder is visited once. */
public record Folders(List<Path> traces, List<Path> files) {
    /** Finds the trace folders, and the files that are not directly in one. */
    public static Folders apartFromTraces(Path root) throws IOException {
        return walk(root, Recording::isTrace);
    }

    /** Finds every file, including those inside traces. */
    public static List<Path> allFiles(Path root) throws IOException {
        return walk(root, folder -> false).files;
    }

    private static Folders walk(Path root, Predicate<Path> isTrace) throws IOException {
        Folders found = new Folders(new ArrayList<>(), new ArrayList<>());
        Set<Object> seen = new HashSet<>();
        Set<Path> traceFolders = new HashSet<>();
        Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                // Links may lead to one folder in very many ways.
                if (!seen.add(requireNonNullElse(attributes.fileKey(), folder))) {
                    return FileVisitResult.SKIP_SUBTREE;
                } else if (isTrace.test(folder)) {
                    found.traces.add(folder);
                    traceFolders.add(folder);
                }
                // LTTng's index of packets has a file for each stream, and is not needed.
                boolean index = folder.endsWith("index") && traceFolders.contains(folder.getParent());
                return index ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (!traceFolders.contains(file.getParent())) {
                    (isTrace.test(file) ? found.traces : found.files).add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                // Folders inside a trace are not needed, so it does not matter if one cannot be read.
                if (failure instanceof FileSystemLoopException
                        || file.endsWith("lost+found")
                        || Recording.isTrace(file.resolveSibling(""))) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure;
            }
        });
        Collections.sort(found.traces);
        Collections.sort(found.files);
        return found;
    }
}

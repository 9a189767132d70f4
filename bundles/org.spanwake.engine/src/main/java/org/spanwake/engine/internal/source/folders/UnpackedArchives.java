package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * The folders that archives were unpacked into, and other files converted into. They are temporary, unless a folder to
 * keep them in is given.
 */
final class UnpackedArchives implements AutoCloseable {
    private final @Nullable Path keptIn;
    private final List<TemporaryFolder> temporary = new ArrayList<>();

    /** What messages call each folder: the archive, as the user knows it. */
    private final Map<String, String> labels = new LinkedHashMap<>();

    /** An archive's content, and the links in it that lead outside. */
    record Content(Path folder, List<Path> outsideLinks) {}

    UnpackedArchives(@Nullable Path keptIn) {
        this.keptIn = keptIn;
    }

    Content unpack(Path file, String format, Archive.Allowance allowance) throws IOException {
        String label = relabel(file.toString());
        return fill(file, "", folder -> new Archive(file, folder, allowance).unpack(format, label));
    }

    /** Makes a folder from a file in some other way. {@code variant} has all else that its content depends on. */
    Path derive(Path file, String variant, IOConsumer<Path> writer) throws IOException {
        return fill(file, variant, folder -> {
                    writer.accept(folder);
                    return List.of();
                })
                .folder;
    }

    private Content fill(Path file, String variant, IOFunction<Path, List<Path>> unpack) throws IOException {
        Content content;
        if (keptIn == null) {
            TemporaryFolder folder = new TemporaryFolder();
            temporary.add(folder);
            content = new Content(folder.path(), unpack.apply(folder.path()));
        } else {
            content = unpackOnce(file, variant, keptIn, unpack);
        }
        labels.put(content.folder.toString(), relabel(file.toString()));
        return content;
    }

    private static Content unpackOnce(Path file, String variant, Path parent, IOFunction<Path, List<Path>> unpack)
            throws IOException {
        String version = file.toRealPath() + " " + Files.size(file) + " " + Files.getLastModifiedTime(file) + variant;
        Path folder = parent.resolve(
                UUID.nameUUIDFromBytes(version.getBytes(StandardCharsets.UTF_8)).toString());
        // The links that lead outside are not unpacked, so their names are kept, with zero bytes between them.
        Path list = folder.resolveSibling(folder.getFileName() + ".links");
        if (Files.isDirectory(folder)) {
            String names = Files.exists(list) ? Files.readString(list) : "";
            return new Content(
                    folder,
                    Stream.of(names.split("\0"))
                            .filter(name -> !name.isEmpty())
                            .map(folder::resolve)
                            .toList());
        }
        Path partial = Files.createTempDirectory(Files.createDirectories(parent), "unpacking-")
                .toAbsolutePath()
                .normalize();
        try {
            List<Path> links = unpack.apply(partial);
            List<String> names = links.stream()
                    .map(link -> partial.relativize(link).toString())
                    .toList();
            if (!names.isEmpty()) {
                Files.writeString(list, String.join("\0", names));
            }
            Files.move(partial, folder);
            return new Content(folder, names.stream().map(folder::resolve).toList());
        } finally {
            FileUtils.deleteQuietly(partial.toFile());
        }
    }

    /** Rewrites a message, so that it names archives and their entries in place of the unpacked copies. */
    String relabel(String message) {
        String text = message;
        for (Map.Entry<String, String> label : labels.entrySet()) {
            text = text.replace(label.getKey(), label.getValue());
        }
        return text;
    }

    @Override
    public void close() throws IOException {
        for (TemporaryFolder folder : temporary) {
            folder.close();
        }
        temporary.clear();
    }
}

package org.spanwake.engine.internal.pipeline;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Row;

/**
 * Caches the results of one recording on disk. A result that is missing, stale, damaged or from another recording is
 * computed again. It is then written by {@link #save}, which can wait until the user has the answer.
 */
final class Index {
    /** An index that keeps nothing. */
    static final Index NONE = new Index(null, "", "", List.of());

    private final @Nullable IndexFolder folder;
    private final String name;
    private final String fingerprint;

    /** The paths as they were typed, which is how warnings name them. */
    private final List<Path> paths;

    private final Map<String, Consumer<Row>> unsaved = new LinkedHashMap<>();

    private Index(@Nullable IndexFolder folder, String name, String fingerprint, List<Path> paths) {
        this.paths = paths;
        this.folder = folder;
        this.name = name;
        this.fingerprint = fingerprint;
    }

    /**
     * Opens a recording's index, or returns {@link #NONE} if the recording holds the index folder or is a pipe.
     *
     * @param settings whatever else the results depend on
     */
    static Index of(IndexFolder folder, List<Path> paths, String settings) throws IOException {
        Path existing = folder.path().toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        CRC32C name = new CRC32C();
        for (Path path : paths) {
            if (!(Files.isDirectory(path) || Files.isRegularFile(path))
                    || existing.toRealPath().startsWith(path.toRealPath())) {
                return NONE;
            }
            name.update(path.toRealPath().toString().getBytes(StandardCharsets.UTF_8));
        }
        return new Index(folder, Long.toHexString(name.getValue()), Fingerprint.of(paths, settings), paths);
    }

    /** Loads one part of the results, or computes it and notes it for {@link #save}. */
    <T> T get(String part, Function<Row, T> load, IOSupplier<T> compute, BiConsumer<T, Row> save) throws IOException {
        return getRespelt(part, (row, respell) -> load.apply(row), compute, save);
    }

    /**
     * The same for a result that may name files. Loading gets a function that spells their names as they are typed now.
     */
    <T> T getRespelt(
            String part, BiFunction<Row, UnaryOperator<String>, T> load, IOSupplier<T> compute, BiConsumer<T, Row> save)
            throws IOException {
        Row stored = folder == null ? null : folder.read(name + "." + part);
        if (stored != null && stored.text("fingerprint").equals(fingerprint)) {
            Respelling respelling = new Respelling(stored.texts("spelling"), paths);
            T loaded = load.apply(stored, respelling);
            if (respelling.isSure()) {
                return loaded;
            }
        }
        T result = compute.get();
        if (folder != null) {
            unsaved.put(
                    part,
                    row -> save.accept(
                            result,
                            row.put("fingerprint", fingerprint)
                                    .putTexts(
                                            "spelling",
                                            paths.stream().map(Path::toString).toList())));
        }
        return result;
    }

    /** Writes the results that had to be computed. Returns a warning if that failed, which leaves them valid. */
    Optional<String> save() {
        if (folder == null) {
            return Optional.empty();
        }
        try {
            for (Map.Entry<String, Consumer<Row>> part : unsaved.entrySet()) {
                folder.write(name + "." + part.getKey(), part.getValue());
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(folder.path() + ": no index was saved, so the next run reads the recording again ("
                    + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage()) + ")");
        } finally {
            unsaved.clear();
        }
    }
}

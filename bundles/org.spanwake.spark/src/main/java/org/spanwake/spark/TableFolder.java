package org.spanwake.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.output.Table;

/**
 * The folder of a fleet's tables. Each table is a subfolder with one file for each recording, named after its id. A
 * task that runs twice therefore writes the same files twice, and doubles nothing. A recording is done once it has a
 * row in {@code recordings} or {@code errors}, which is written last.
 */
final class TableFolder {
    static final String RECORDINGS = "recordings";
    static final String ERRORS = "errors";
    static final String SPANS = "spans";
    static final String CAUSES = "causes";
    static final String BLOCKERS = "blockers";
    static final String FINDINGS = "findings";

    private static final List<String> TABLES = List.of(RECORDINGS, ERRORS, SPANS, CAUSES, BLOCKERS, FINDINGS);
    private static final String VERSION_FILE = "_version";
    private static final String VERSION = "spanwake fleet tables 1";
    private static final String UNFINISHED = ".unfinished";

    private final Path path;
    private final Configuration hadoop;
    private final FileSystem files;

    TableFolder(Path folder, Configuration hadoop) throws IOException {
        this.hadoop = hadoop;
        files = folder.getFileSystem(hadoop);
        path = files.makeQualified(folder);
    }

    Path path() {
        return path;
    }

    /** Checks that the folder is ours, or makes it so if it is new or empty. */
    void open(boolean mayCreate) throws IOException {
        Path versionFile = new Path(path, VERSION_FILE);
        if (files.exists(versionFile)) {
            try (InputStream in = files.open(versionFile)) {
                String version = new String(in.readNBytes(100), StandardCharsets.UTF_8).strip();
                if (!version.equals(VERSION)) {
                    throw new InputException(versionFile + ": it says '" + version + "', and this release writes '"
                            + VERSION + "'. Use a newer Spanwake, or another folder.");
                }
            }
        } else if (!mayCreate) {
            throw new InputException(path + ": there are no tables in it. Name the recordings to analyse.");
        } else if (files.exists(path)
                && (!files.getFileStatus(path).isDirectory() || files.listStatus(path).length > 0)) {
            throw new InputException(path + ": this exists, and holds no tables of Spanwake. Name a new folder.");
        } else {
            writeText(versionFile, VERSION + "\n");
        }
        // A table with no file would have no columns.
        write(RECORDINGS, "empty", FleetTables.RECORDINGS, Stream.empty());
        write(ERRORS, "empty", FleetTables.ERRORS, Stream.empty());
    }

    Dataset<Row> read(SparkSession spark, String table) {
        return spark.read().parquet(new Path(path, table).toString());
    }

    /** The fingerprint that each recording had when it was done, by its id. */
    Map<String, String> fingerprints(SparkSession spark, boolean withErrors) {
        Map<String, String> done = new HashMap<>();
        for (String table : withErrors ? List.of(RECORDINGS, ERRORS) : List.of(RECORDINGS)) {
            read(spark, table)
                    .select("recording_id", "fingerprint")
                    .collectAsList()
                    .forEach(row -> done.put(row.getString(0), row.getString(1)));
        }
        return done;
    }

    /** Deletes a recording's rows, first those that mark it as done. */
    void delete(String id) throws IOException {
        for (String table : TABLES) {
            files.delete(file(table, id), false);
        }
    }

    <R> void write(String table, String id, Table<R> columns, Stream<R> rows) throws IOException {
        replace(file(table, id), partial -> ParquetFile.write(partial, hadoop, columns, rows));
    }

    void writeReport(String text) throws IOException {
        writeText(new Path(path, "report.txt"), text);
    }

    private void writeText(Path file, String text) throws IOException {
        replace(file, partial -> {
            try (OutputStream out = files.create(partial)) {
                out.write(text.getBytes(StandardCharsets.UTF_8));
            }
        });
    }

    private Path file(String table, String id) {
        return new Path(new Path(path, table), id + ".parquet");
    }

    /** Writes a file whole or not at all. */
    private void replace(Path file, IOConsumer<Path> content) throws IOException {
        Path partial = new Path(new Path(path, UNFINISHED), UUID.randomUUID().toString());
        content.accept(partial);
        files.mkdirs(file.getParent());
        files.delete(file, false);
        if (!files.rename(partial, file)) {
            throw new IOException(file + ": it cannot be written. Check the rights and the free space.");
        }
    }

    /** Deletes the files that killed tasks had begun. */
    void deleteUnfinished() throws IOException {
        files.delete(new Path(path, UNFINISHED), true);
    }
}

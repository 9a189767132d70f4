package org.spanwake.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.spanwake.engine.internal.io.InputException;

/** Lists the recordings below some paths. It goes by names alone, as opening each file of a fleet would take long. */
final class RecordingFinder {
    private static final Pattern ARCHIVE = Pattern.compile("(?i)[^.].*\\.(zip|7z|t[gx]z|tar(\\.(gz|xz|bz2|zst))?)");

    /** A folder that has one of these is a recording. LTTng's rotation writes "archives". */
    private static final Set<String> PARTS = Set.of("kernel", "ust", "archives", "cgroups.csv", "trace.dat");

    /** Deeper folders are taken for a loop of symbolic links. */
    private static final int MAX_DEPTH = 24;

    private final Configuration hadoop;
    private final Path output;
    private final Map<String, RecordingPath> found = new TreeMap<>();

    RecordingFinder(Configuration hadoop, Path output) {
        this.hadoop = hadoop;
        this.output = output;
    }

    List<RecordingPath> find(List<String> patterns) throws IOException {
        for (String pattern : patterns) {
            Path path = new Path(pattern);
            FileSystem files = path.getFileSystem(hadoop);
            FileStatus[] matches = files.globStatus(path);
            if (matches == null || matches.length == 0) {
                throw new InputException(pattern + ": no such file or folder. Check the path.");
            }
            int count = 0;
            for (FileStatus match : matches) {
                count += match.isDirectory() ? search(files, match, 0) : add(files, match);
            }
            if (count == 0) {
                throw new InputException(pattern
                        + ": there is no recording below it. A recording is an archive, or a folder"
                        + " with 'kernel' or 'ust' in it.");
            }
        }
        return List.copyOf(found.values());
    }

    private int search(FileSystem files, FileStatus folder, int depth) throws IOException {
        FileStatus[] children = list(files, folder, depth);
        if (Stream.of(children).anyMatch(child -> PARTS.contains(child.getPath().getName()))) {
            return add(files, folder);
        }
        int count = 0;
        for (FileStatus child : children) {
            String name = child.getPath().getName();
            if (child.isDirectory() && !name.startsWith(".") && !child.getPath().equals(output)) {
                count += search(files, child, depth + 1);
            } else if (ARCHIVE.matcher(name).matches()) {
                count += add(files, child);
            }
        }
        return count;
    }

    private int add(FileSystem files, FileStatus recording) throws IOException {
        String path = recording.getPath().toString();
        if ((output + "/").startsWith(path + "/")) {
            throw new InputException(
                    output + ": this is inside a recording, which is never changed. Choose another place.");
        }
        List<String> lines = new ArrayList<>();
        describe(files, recording, lines, 0);
        lines.sort(null);
        found.put(path, new RecordingPath(path, RecordingPath.hash(String.join("\n", lines))));
        return 1;
    }

    private void describe(FileSystem files, FileStatus file, List<String> lines, int depth) throws IOException {
        if (!file.isDirectory()) {
            lines.add(file.getPath() + " " + file.getLen() + " " + file.getModificationTime());
            return;
        }
        for (FileStatus child : list(files, file, depth)) {
            describe(files, child, lines, depth + 1);
        }
    }

    private static FileStatus[] list(FileSystem files, FileStatus folder, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new InputException(
                    folder.getPath() + ": folders are nested over " + MAX_DEPTH + " deep. Remove the link that loops.");
        }
        return files.listStatus(folder.getPath());
    }
}

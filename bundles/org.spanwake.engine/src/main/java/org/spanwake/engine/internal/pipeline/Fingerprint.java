package org.spanwake.engine.internal.pipeline;

import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.model.ThrottleLog;
import org.spanwake.engine.internal.source.folders.CgroupFile;
import org.spanwake.engine.internal.source.folders.Folders;
import org.spanwake.engine.internal.source.lttng.LttngFormat;

/**
 * Tells whether an index is still valid. A fingerprint is a text of all that an analysis depends on: this build, the
 * settings, and the name, size and time of each file of the recording.
 */
final class Fingerprint {
    /** The version of the index's format. Another build has another fingerprint even if this is the same. */
    private static final String VERSION = "spanwake index 4";

    private Fingerprint() {}

    static String of(List<Path> paths, String settings) throws IOException {
        List<String> lines = new ArrayList<>();
        for (Class<?> ofModule : List.of(LttngFormat.READER, Analysis.class)) {
            CodeSource source = ofModule.getProtectionDomain().getCodeSource();
            File code = new File(
                    URLDecoder.decode(source.getLocation().getPath().replace("+", "%2B"), StandardCharsets.UTF_8));
            lines.add(code.getName() + " " + code.length() + " " + code.lastModified());
        }
        List<Path> realPaths = new ArrayList<>();
        for (Path path : paths) {
            realPaths.add(path.toRealPath());
            for (Path file : Folders.allFiles(path.toRealPath())) {
                lines.add(describe(file));
            }
            for (Path near : CgroupFile.above(path)) {
                Path log = near.toRealPath();
                lines.add(describe(log));
                lines.add(describe(log.resolveSibling(ThrottleLog.FILE)));
            }
        }
        Collections.sort(lines);
        return String.join("\n", VERSION, settings, realPaths.toString(), String.join("\n", lines));
    }

    /** A line that changes whenever a file does. It uses the inode's ctime, which unlike mtime cannot be set back. */
    static String describe(Path file) throws IOException {
        if (!Files.exists(file)) {
            return file + " leads nowhere";
        }
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        boolean unix = attributes.isRegularFile()
                && file.getFileSystem().supportedFileAttributeViews().contains("unix");
        FileTime changed = unix ? (FileTime) Files.getAttribute(file, "unix:ctime") : attributes.lastModifiedTime();
        return file + " " + attributes.size() + " " + attributes.fileKey() + " " + changed.to(TimeUnit.NANOSECONDS);
    }
}

package org.spanwake.engine.internal.output;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.source.folders.Recording;

/** Writes an output file atomically, so that a failure leaves no half-written file. */
public final class OutputFile {
    /** Writes the content of a file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    private OutputFile() {}

    /** Refuses a target that cannot be written or is one of the inputs. Call it before any long work. */
    public static void check(Path target, List<Path> inputs) throws IOException {
        Path folder = target.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(target)) {
            throw new IOException(target + ": this is a folder. Give the name of a file to write.");
        } else if (!Files.isDirectory(folder)) {
            throw new IOException(target + ": its folder does not exist. Create it, or choose another place.");
        } else if (Recording.isTrace(folder)) {
            throw new IOException(target + ": this is inside a trace, which is never changed. Choose another place.");
        }
        for (Path input : inputs) {
            if (Files.exists(target) && Files.exists(input) && Files.isSameFile(input, target)) {
                throw new IOException(target + ": this is an input, which is never changed. Choose another name.");
            }
        }
    }

    public static void write(Path target, Content content) throws IOException {
        check(target, List.of());
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            // A device or a pipe must be written to, not replaced.
            writeTo(target, content);
            return;
        }
        Path file = Files.exists(target) ? target.toRealPath() : target;
        Path partial = file.resolveSibling(
                "." + file.getFileName() + "." + ProcessHandle.current().pid() + ".part");
        partial.toFile().deleteOnExit();
        removeAbandoned(file);
        try {
            writeTo(partial, content);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (InputException e) {
            throw e;
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
            throw new IOException(
                    target + ": it cannot be written (" + cause + "). Free some space or choose another place.", e);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Deletes the unfinished copies of a file that killed processes have left behind. */
    private static void removeAbandoned(Path file) {
        Pattern unfinished = Pattern.compile(Pattern.quote("." + file.getFileName() + ".") + "(\\d{1,9})\\.part");
        File[] siblings = file.toAbsolutePath().toFile().getParentFile().listFiles();
        for (File sibling : siblings == null ? new File[0] : siblings) {
            Matcher name = unfinished.matcher(sibling.getName());
            if (name.matches()
                    && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                sibling.delete();
            }
        }
    }

    private static void writeTo(Path file, Content content) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            content.writeTo(out);
        }
    }
}

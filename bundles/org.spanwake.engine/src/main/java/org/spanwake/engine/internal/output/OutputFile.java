package org.spanwake.engine.internal.output;

import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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

    /** The folders in which Linux and macOS list a process's open files. */
    private static final Pattern OPEN_FILES = Pattern.compile("/proc/\\d+(/task/\\d+)?/fd|/dev/fd");

    /** Linux follows this many symbolic links. */
    private static final int MAX_LINKS = 40;

    private OutputFile() {}

    /** Refuses a target that cannot be written or is one of the inputs. Call it before any long work. */
    public static void check(Path target, List<Path> inputs) throws IOException {
        Path folder = target.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(target)) {
            throw new IOException(target + ": this is a folder. Give the name of a file to write.");
        } else if (!Files.isDirectory(folder)) {
            throw new IOException(target + ": its folder does not exist. Create it, or choose another place.");
        }
        Path file = followLinks(target);
        if (isReplaced(file) && isReadOnly(file)) {
            throw new IOException(target + ": it is read-only. Change its mode, or choose another name.");
        } else if (Recording.isTrace(file.resolveSibling(""))) {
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
        Path file = followLinks(target);
        if (Files.exists(file) && !isReplaced(file)) {
            writeTo(file, content, StandardOpenOption.APPEND);
            return;
        }
        Path partial = file.resolveSibling(
                "." + file.getFileName() + "." + ProcessHandle.current().pid() + ".part");
        partial.toFile().deleteOnExit();
        removeAbandoned(file);
        try {
            create(partial, file);
            writeTo(partial, content, StandardOpenOption.WRITE);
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

    /** Follows symbolic links, up to one that stands for an open file, as {@code /dev/stderr} does. */
    private static Path followLinks(Path target) throws IOException {
        Path file = target.toAbsolutePath();
        for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(file) && !isOpenFile(file); links++) {
            file = file.resolveSibling(Files.readSymbolicLink(file));
        }
        return file;
    }

    private static boolean isOpenFile(Path file) throws IOException {
        return OPEN_FILES
                .matcher(file.resolveSibling("").toRealPath().toString())
                .matches();
    }

    /** Whether a file exists and is replaced as a whole. A device, a pipe or an open file is appended to. */
    private static boolean isReplaced(Path file) throws IOException {
        return Files.isRegularFile(file) && !isOpenFile(file);
    }

    /** The mode counts too, because root may write any file. */
    private static boolean isReadOnly(Path file) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        return !Files.isWritable(file)
                || (view != null
                        && !PosixFilePermissions.toString(view.readAttributes().permissions())
                                .contains("w"));
    }

    /** Creates an empty file that nobody can read who cannot read the one that it will replace. */
    private static void create(Path partial, Path replaced) throws IOException {
        Files.deleteIfExists(partial);
        PosixFileAttributeView view = Files.getFileAttributeView(partial, PosixFileAttributeView.class);
        if (view == null || !Files.exists(replaced)) {
            Files.createFile(partial);
            return;
        }
        PosixFileAttributes old = Files.readAttributes(replaced, PosixFileAttributes.class);
        Set<PosixFilePermission> mode = new HashSet<>(old.permissions());
        Files.createFile(partial, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try {
            view.setGroup(old.group());
            view.setOwner(old.owner());
        } catch (FileSystemException notAllowed) {
            if (!view.readAttributes().group().equals(old.group())) {
                mode.removeAll(PosixFilePermissions.fromString("---rwx---"));
            }
        }
        view.setPermissions(mode);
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

    /** As on standard output, half of a surrogate pair becomes a question mark. */
    private static void writeTo(Path file, Content content, OpenOption how) throws IOException {
        try (Writer out =
                new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file, how), StandardCharsets.UTF_8))) {
            content.writeTo(out);
        }
    }
}

package org.spanwake.cli.rings;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file that a process offers as a ring, by a write lock on one agreed byte. The kernel lists all such locks, in
 * every container, with their holders. And it grants one only on a file that the holder has open for writing, so the
 * recorder never writes where that process could not.
 *
 * @param file the device and the inode, as {@code /proc/locks} prints them
 */
record RingOffer(long pid, String file) {
    private static final String RANGE = " " + 0x5350414E + " " + 0x5350414E;
    private static final Pattern LOCK =
            Pattern.compile("(?:lock:\t)?\\d+: POSIX +\\w+ +WRITE +([1-9]\\d*) (\\S+)" + RANGE);

    /** A regular file that only its owner may read and write. */
    private static final int PRIVATE_FILE = 0100600;

    static Set<RingOffer> all() throws IOException {
        return listedIn(Path.of("/proc/locks"));
    }

    private static Set<RingOffer> listedIn(Path list) throws IOException {
        Set<RingOffer> offers = new LinkedHashSet<>();
        for (String line : Files.readAllLines(list)) {
            Matcher lock = line.endsWith(RANGE) ? LOCK.matcher(line) : null;
            if (lock != null && lock.matches()) {
                offers.add(new RingOffer(Long.parseLong(lock.group(1)), lock.group(2)));
            }
        }
        return offers;
    }

    /** Finds the process's descriptor of the file, without touching any of its files. */
    Path descriptor() throws IOException {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
            for (Path descriptor : descriptors) {
                if (isHeldBy(descriptor)) {
                    return descriptor;
                }
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        throw new NoSuchFileException(file);
    }

    /** Whether the offer stands. A listing of all locks can skip one while others change, but this cannot. */
    boolean isHeld(Path descriptor) {
        try {
            return isHeldBy(descriptor);
        } catch (IOException ended) {
            return false;
        }
    }

    private boolean isHeldBy(Path descriptor) throws IOException {
        try {
            // Sockets and epoll sets, whose details can be long, have no absolute path.
            return Files.readSymbolicLink(descriptor).isAbsolute()
                    && listedIn(Path.of("/proc/" + pid + "/fdinfo/" + descriptor.getFileName()))
                            .contains(this);
        } catch (NoSuchFileException closed) {
            return false;
        }
    }

    /** Opens what a descriptor now stands for, if that is the offered file, and is private and nameless. */
    FileChannel open(Path descriptor) throws IOException {
        try (PinnedFile pinned = new PinnedFile(descriptor)) {
            Map<String, Object> facts = Files.readAttributes(pinned.path(), "unix:mode,nlink,dev,ino");
            long device = (Long) facts.getOrDefault("dev", 0L);
            String found = String.format(
                    "%02x:%02x:%s", device >> 8 & 0xFFF, device & 0xFF | device >> 12 & 0xFFF00, facts.get("ino"));
            if (!Integer.valueOf(PRIVATE_FILE).equals(facts.get("mode"))) {
                throw new IOException("it is not a regular file with the mode 0600");
            } else if (!Integer.valueOf(0).equals(facts.get("nlink"))) {
                throw new IOException("its file has a name");
            } else if (!found.equals(file)) {
                throw new IOException("it is not the file that was locked. A ring must be on a tmpfs");
            }
            return pinned.openToReadAndWrite();
        }
    }
}

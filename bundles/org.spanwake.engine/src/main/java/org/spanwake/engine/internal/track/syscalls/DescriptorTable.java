package org.spanwake.engine.internal.track.syscalls;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Socket;
import org.spanwake.engine.internal.model.syscalls.OpenFile;
import org.spanwake.engine.internal.source.ListedDescriptor;

/** The descriptors and the working folder of a process, as far as the pass has read. */
public final class DescriptorTable {
    /** {@code seen} is when the descriptor was known to refer to the file. The file is null if it is not known. */
    record Slot(@Nullable OpenFile file, boolean closesOnExec, long seen) {}

    private static final Slot EMPTY = new Slot(null, false, 0);

    /** Null where it is not known. */
    @Nullable
    String folder;

    private final IntObjectHashMap<Slot> slots = new IntObjectHashMap<>();
    private final IntObjectHashMap<Socket> sockets = new IntObjectHashMap<>();

    /** Once for each descriptor. */
    private final Map<String, List<OpenFile>> byPath = new HashMap<>();

    Slot get(int descriptor) {
        return slots.getOrDefault(descriptor, EMPTY);
    }

    /** Whether any event so far has made or closed a descriptor. */
    boolean isTouched(int descriptor) {
        return slots.containsKey(descriptor);
    }

    void put(int descriptor, Slot slot) {
        OpenFile replaced = get(descriptor).file();
        if (replaced != null) {
            byPath.computeIfPresent(replaced.name, (path, all) -> all.remove(replaced) && all.isEmpty() ? null : all);
        }
        slots.put(descriptor, slot);
        sockets.remove(descriptor);
        OpenFile file = slot.file();
        if (file != null && file.kind == OpenFile.Kind.FILE) {
            byPath.computeIfAbsent(file.name, path -> new ArrayList<>(1)).add(file);
        }
    }

    /** Notes what a state dump lists. */
    public void list(ListedDescriptor listed) {
        OpenFile dumped = OpenFile.dumped(listed.name());
        Slot known = get(listed.descriptor());
        // Calls tell more of a socket than its inode does.
        boolean keep = known.file() != null
                && known.file().kind == OpenFile.Kind.SOCKET
                && dumped.kind == OpenFile.Kind.SOCKET;
        Socket socket = sockets.get(listed.descriptor());
        put(
                listed.descriptor(),
                DescriptorTracker.slot(
                        keep ? known.file() : dumped, listed.flags(), keep ? known.seen() : listed.time()));
        if (socket != null) {
            sockets.put(listed.descriptor(), socket);
        }
    }

    /** The same object until the descriptor is closed. It is not yet known that it is a socket. */
    public Socket socket(int descriptor) {
        if (!sockets.containsKey(descriptor)) {
            sockets.put(descriptor, new Socket());
        }
        return sockets.get(descriptor);
    }

    /** Takes over a table that has turned out to be of the same process. */
    public void addAll(DescriptorTable other) {
        other.descriptors().forEach(descriptor -> put(descriptor, other.get(descriptor)));
        sockets.putAll(other.sockets);
    }

    void close(int descriptor) {
        put(descriptor, EMPTY);
    }

    void setClosesOnExec(int descriptor, boolean closes) {
        if (isTouched(descriptor)) {
            slots.put(
                    descriptor,
                    new Slot(get(descriptor).file(), closes, get(descriptor).seen()));
        }
    }

    IntStream descriptors() {
        return IntStream.of(slots.keys().toArray());
    }

    boolean isOpen(String path) {
        List<OpenFile> files = byPath.get(path);
        // Another process that shares one of them may have renamed it.
        return files != null && files.stream().anyMatch(file -> file.name.equals(path));
    }

    /** The path no longer leads to the files that were opened by it. They keep their name. */
    void unlink(String path) {
        byPath.remove(path);
    }

    void rename(String from, String to) {
        List<OpenFile> files = byPath.remove(from);
        unlink(to);
        if (files != null) {
            files.forEach(file -> file.name = to);
            byPath.put(to, files);
        }
    }

    public DescriptorTable copy() {
        DescriptorTable copy = new DescriptorTable();
        copy.folder = folder;
        copy.slots.putAll(slots);
        byPath.forEach((path, files) -> copy.byPath.put(path, new ArrayList<>(files)));
        return copy;
    }
}

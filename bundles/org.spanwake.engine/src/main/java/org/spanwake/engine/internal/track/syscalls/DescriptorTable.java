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

/** The open descriptors and the working folder of one process, at the current point of the trace. */
public final class DescriptorTable {
    /** One descriptor: its file, or null if that is not known, and when it was seen to refer to that file. */
    record Slot(@Nullable OpenFile file, boolean closesOnExec, long seen) {}

    private static final Slot EMPTY = new Slot(null, false, 0);

    /** The working folder, or null if it is not known. */
    @Nullable
    String folder;

    private final IntObjectHashMap<Slot> slots = new IntObjectHashMap<>();
    private final IntObjectHashMap<Socket> sockets = new IntObjectHashMap<>();

    /** The open files by path. A file is listed once for each of its descriptors. */
    private final Map<String, List<OpenFile>> byPath = new HashMap<>();

    Slot get(int descriptor) {
        return slots.getOrDefault(descriptor, EMPTY);
    }

    /** Whether any event so far has opened or closed this descriptor. */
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
        // The calls that made a socket say more about it than the dump, which gives only its inode.
        OpenFile file = known.file();
        boolean keep = file != null && file.kind == OpenFile.Kind.SOCKET && dumped.kind == OpenFile.Kind.SOCKET;
        Socket socket = sockets.get(listed.descriptor());
        long seen = keep ? known.seen() : listed.time();
        put(listed.descriptor(), DescriptorTracker.slot(keep ? file : dumped, listed.flags(), seen));
        if (socket != null) {
            sockets.put(listed.descriptor(), socket);
        }
    }

    /**
     * The socket of a descriptor, in case it turns out to be one. It is the same object until the descriptor closes.
     */
    public Socket socket(int descriptor) {
        if (!sockets.containsKey(descriptor)) {
            sockets.put(descriptor, new Socket());
        }
        return sockets.get(descriptor);
    }

    /** Adds the descriptors of a table that has turned out to belong to the same process. */
    public void addAll(DescriptorTable other) {
        other.descriptors().forEach(descriptor -> put(descriptor, other.get(descriptor)));
        sockets.putAll(other.sockets);
    }

    void close(int descriptor) {
        put(descriptor, EMPTY);
    }

    void setClosesOnExec(int descriptor, boolean closes) {
        if (isTouched(descriptor)) {
            Slot slot = get(descriptor);
            slots.put(descriptor, new Slot(slot.file(), closes, slot.seen()));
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

    /** Notes that a path no longer leads to the files that were opened by it. They keep their name. */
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

package org.spanwake.engine.internal.column;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.zip.CRC32C;

/**
 * A file that holds some objects, with the pages of their columns laid out so that they are mapped and not read: the
 * pages, then the serialized objects, then a trailer with the sizes and checksums of both.
 */
public final class PageFile {
    private static final long MAGIC = 0x7370_616E_7761_6B65L;
    private static final int TRAILER_BYTES = 5 * Long.BYTES;
    private static final int REGION_LONGS = 1 << 27;

    /** A file must not bring any other class to life. */
    private static final ObjectInputFilter CLASSES = ObjectInputFilter.Config.createFilter(
            "org.spanwake.engine.internal.**;com.carrotsearch.hppc.*;java.util.*;java.lang.*;!*");

    private PageFile() {}

    /** Writes an object, and all that it refers to, to an empty file. */
    public static void write(FileChannel file, Serializable root, long mostBytes) throws IOException {
        Writer pages = new Writer(file, mostBytes);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Objects objects = new Objects(bytes, pages)) {
            objects.writeObject(root);
        }
        pages.flush();
        byte[] objects = bytes.toByteArray();
        writeFully(file, ByteBuffer.wrap(objects));
        writeFully(
                file,
                ByteBuffer.allocate(TRAILER_BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(pages.position)
                        .putLong(pages.checksum.getValue())
                        .putLong(objects.length)
                        .putLong(checksum(List.of(ByteBuffer.wrap(objects))))
                        .putLong(MAGIC)
                        .flip());
    }

    private static void writeFully(FileChannel file, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
    }

    /**
     * Reads the object back. Its columns stay valid after the file is closed or deleted.
     *
     * @throws IOException if the file is not whole, or is of another kind
     */
    public static Object read(FileChannel file) throws IOException {
        long size = file.size();
        LongBuffer trailer = size < TRAILER_BYTES
                ? null
                : map(file, size - TRAILER_BYTES, TRAILER_BYTES).asLongBuffer();
        if (trailer == null
                || trailer.get(4) != MAGIC
                || trailer.get(0) < 0
                || trailer.get(0) > size
                || trailer.get(2) != (int) trailer.get(2)
                || trailer.get(2) < 0
                || trailer.get(0) * Long.BYTES + trailer.get(2) + TRAILER_BYTES != size) {
            throw new IOException("it is cut off, or is no index");
        }
        long longs = trailer.get(0);
        List<LongBuffer> regions = new ArrayList<>();
        List<ByteBuffer> parts = new ArrayList<>();
        for (long first = 0; first < longs; first += REGION_LONGS) {
            // Regions overlap by a page, so that each page lies within one.
            ByteBuffer region =
                    map(file, first * Long.BYTES, Math.min(REGION_LONGS + LongColumn.PAGE, longs - first) * Long.BYTES);
            regions.add(region.asLongBuffer());
            parts.add(region.slice(0, Math.min(region.limit(), REGION_LONGS * Long.BYTES)));
        }
        FutureTask<Long> pagesChecksum = new FutureTask<>(() -> checksum(parts));
        new Thread(pagesChecksum, "spanwake index check").start();
        byte[] objects = new byte[(int) trailer.get(2)];
        map(file, longs * Long.BYTES, objects.length).get(objects);
        if (checksum(List.of(ByteBuffer.wrap(objects))) != trailer.get(3)) {
            throw new IOException("it is damaged");
        }
        try (Reader in = new Reader(objects, regions)) {
            Object root = in.readObject();
            if (pagesChecksum.get() != trailer.get(1)) {
                throw new IOException("it is damaged");
            }
            return root;
        } catch (ClassNotFoundException | ExecutionException e) {
            throw new IOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private static ByteBuffer map(FileChannel file, long from, long bytes) throws IOException {
        return file.map(FileChannel.MapMode.READ_ONLY, from, bytes).order(ByteOrder.nativeOrder());
    }

    private static long checksum(List<ByteBuffer> parts) {
        CRC32C checksum = new CRC32C();
        parts.forEach(checksum::update);
        return checksum.getValue();
    }

    /** Appends pages. */
    static final class Writer {
        private final FileChannel file;
        private final ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 20).order(ByteOrder.nativeOrder());
        private final LongBuffer longs = bytes.asLongBuffer();
        private final CRC32C checksum = new CRC32C();
        private final long mostBytes;
        private long position;

        private Writer(FileChannel file, long mostBytes) {
            this.mostBytes = mostBytes;
            this.file = file;
        }

        /** In longs. */
        long position() {
            return position;
        }

        void write(LongBuffer page) throws IOException {
            if (page.remaining() > longs.remaining()) {
                flush();
            }
            position += page.remaining();
            if (position * Long.BYTES > mostBytes) {
                throw new IOException("it would take over " + (mostBytes >> 20) + " MiB");
            }
            longs.put(page);
        }

        private void flush() throws IOException {
            checksum.update(bytes.clear().limit(longs.position() * Long.BYTES));
            writeFully(file, bytes.rewind());
            longs.clear();
        }
    }

    /** The stream that columns find their file in. */
    static final class Objects extends ObjectOutputStream {
        private final Writer pages;

        private Objects(OutputStream out, Writer pages) throws IOException {
            super(out);
            this.pages = pages;
            enableReplaceObject(true);
        }

        Writer pages() {
            return pages;
        }

        @Override
        protected Object replaceObject(Object object) throws IOException {
            return object instanceof Record record && object instanceof Serializable
                    ? new StowedRecord(record)
                    : Stowed.of(object);
        }
    }

    /** The stream that columns take their pages from. */
    static final class Reader extends ObjectInputStream {
        private final List<LongBuffer> regions;

        private Reader(byte[] objects, List<LongBuffer> regions) throws IOException {
            super(new ByteArrayInputStream(objects));
            this.regions = regions;
            setObjectInputFilter(CLASSES);
        }

        FilePage page(long position) {
            return new FilePage(regions.get((int) (position / REGION_LONGS)), (int) (position % REGION_LONGS));
        }
    }
}

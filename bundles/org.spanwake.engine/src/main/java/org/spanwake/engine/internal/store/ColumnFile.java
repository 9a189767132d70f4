package org.spanwake.engine.internal.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Writes columns to a file, and maps them back into memory. The file holds the {@link PagePacker packed} pages of all
 * columns, then where each page ends, then each column's size and first page. Its trailer has the numbers of pages and
 * of columns, a checksum of everything before the trailer, and a magic number.
 */
final class ColumnFile {
    private static final long MAGIC = 0x7370_616E_636F_6C32L;
    private static final int TRAILER_LONGS = 4;
    /** One mapping holds at most 2 GiB, so a larger file is mapped in regions. */
    private static final int REGION_LONGS = 1 << 27;

    private final List<LongBuffer> regions;
    private final long firstPageEnd;
    private final long firstColumn;
    private final @Nullable LongColumn[] columns;

    private ColumnFile(List<LongBuffer> regions, long length, int pageCount, int columnCount) {
        this.regions = regions;
        firstColumn = length - columnCount;
        firstPageEnd = firstColumn - pageCount;
        columns = new LongColumn[columnCount];
    }

    /** Buffers the longs of a file, and sums them up. */
    private static final class Output {
        final CRC32C checksum = new CRC32C();
        long position;

        private final FileChannel file;
        private final long mostBytes;
        private final ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 20).order(ByteOrder.nativeOrder());
        private final LongBuffer longs = bytes.asLongBuffer();

        Output(FileChannel file, long mostBytes) {
            this.file = file;
            this.mostBytes = mostBytes;
        }

        void put(long[] values, int count) throws IOException {
            position += count;
            if (position * Long.BYTES > mostBytes) {
                throw new IOException("it would take over " + (mostBytes >> 20) + " MiB");
            } else if (longs.remaining() < count) {
                flush();
            }
            longs.put(values, 0, count);
        }

        void put(LongColumn column) throws IOException {
            for (int first = 0; first < column.size(); first += LongColumn.PAGE) {
                put(column.page(first), column.pageLength(first));
            }
        }

        void flush() throws IOException {
            checksum.update(bytes.clear().limit(longs.position() * Long.BYTES));
            for (bytes.rewind(); bytes.hasRemaining(); ) {
                file.write(bytes);
            }
            longs.clear();
        }
    }

    static void write(FileChannel file, List<LongColumn> columns, long mostBytes) throws IOException {
        Output out = new Output(file, mostBytes);
        LongColumn pageEnds = new LongColumn();
        LongColumn directory = new LongColumn();
        long[] packed = new long[PagePacker.MOST_LONGS];
        for (LongColumn column : columns) {
            directory.add(IntColumn.pair(column.size(), pageEnds.size()));
            for (int first = 0; first < column.size(); first += LongColumn.PAGE) {
                out.put(packed, PagePacker.pack(column.page(first), column.pageLength(first), packed));
                pageEnds.add(out.position);
            }
        }
        out.put(pageEnds);
        out.put(directory);
        out.flush();
        out.put(LongColumn.of(pageEnds.size(), columns.size(), out.checksum.getValue(), MAGIC));
        out.flush();
    }

    /** Maps a file. Its columns stay valid after it is closed or deleted. */
    static ColumnFile read(FileChannel file) throws IOException {
        long length = file.size() / Long.BYTES - TRAILER_LONGS;
        LongBuffer trailer =
                length < 0 ? null : map(file, length, TRAILER_LONGS).asLongBuffer();
        if (trailer == null || trailer.get(3) != MAGIC) {
            throw new IOException("it is cut off, or is no index");
        }
        List<LongBuffer> regions = new ArrayList<>();
        CRC32C checksum = new CRC32C();
        for (long first = 0; first < length; first += REGION_LONGS) {
            // Regions overlap, so that each page lies within one.
            ByteBuffer region = map(file, first, Math.min(REGION_LONGS + PagePacker.MOST_LONGS, length - first));
            regions.add(region.asLongBuffer());
            checksum.update(region.slice(0, Math.min(region.limit(), REGION_LONGS * Long.BYTES)));
        }
        int pages = (int) trailer.get(0);
        int columns = (int) trailer.get(1);
        if (checksum.getValue() != trailer.get(2) || pages <= 0 || columns <= 0 || (long) pages + columns > length) {
            throw new IOException("it is damaged");
        }
        ColumnFile mapped = new ColumnFile(regions, length, pages, columns);
        // The checksum does not cover the two counts, but the last page must end where they say.
        if (mapped.at(mapped.firstColumn - 1) != mapped.firstPageEnd) {
            throw new IOException("it is damaged");
        }
        return mapped;
    }

    private static ByteBuffer map(FileChannel file, long firstLong, long longs) throws IOException {
        return file.map(FileChannel.MapMode.READ_ONLY, firstLong * Long.BYTES, longs * Long.BYTES)
                .order(ByteOrder.nativeOrder());
    }

    private long at(long position) {
        return regions.get((int) (position / REGION_LONGS)).get((int) (position % REGION_LONGS));
    }

    synchronized LongColumn column(int number) {
        LongColumn column = columns[number];
        if (column == null) {
            long entry = at(firstColumn + number);
            int size = IntColumn.half(entry, 0);
            int firstPage = IntColumn.half(entry, 1);
            column = new LongColumn(size, (page, count) -> unpack(firstPage + page, count));
            columns[number] = column;
        }
        return column;
    }

    private long[] unpack(int page, int count) {
        long start = page == 0 ? 0 : at(firstPageEnd + page - 1);
        int length = (int) (at(firstPageEnd + page) - start);
        long[] packed = new long[length + 1];
        regions.get((int) (start / REGION_LONGS)).get((int) (start % REGION_LONGS), packed, 0, length);
        return PagePacker.unpack(packed, count);
    }
}

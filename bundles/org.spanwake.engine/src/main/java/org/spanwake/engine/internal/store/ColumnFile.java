package org.spanwake.engine.internal.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Writes columns to a file, and maps them back into memory. The file holds the values of all columns, then the size of
 * each, and then a trailer: the number of columns, a checksum of everything before the trailer, and a magic number.
 */
final class ColumnFile {
    private static final long MAGIC = 0x7370_616E_636F_6C73L;
    private static final int TRAILER_LONGS = 3;

    /** One mapping holds at most 2 GiB, so a larger file is mapped in regions. */
    private static final int REGION_LONGS = 1 << 27;

    private ColumnFile() {}

    static void write(FileChannel file, List<LongColumn> columns, long mostBytes) throws IOException {
        LongColumn sizes =
                LongColumn.of(columns.stream().mapToLong(LongColumn::size).toArray());
        if (sizes.stream().sum() * Long.BYTES > mostBytes) {
            throw new IOException("it would take over " + (mostBytes >> 20) + " MiB");
        }
        ByteBuffer bytes = ByteBuffer.allocateDirect(1 << 20).order(ByteOrder.nativeOrder());
        LongBuffer longs = bytes.asLongBuffer();
        CRC32C checksum = new CRC32C();
        for (LongColumn column :
                Stream.concat(columns.stream(), Stream.of(sizes)).toList()) {
            for (int first = 0; first < column.size(); first += LongColumn.PAGE) {
                if (longs.remaining() < LongColumn.PAGE) {
                    flush(file, bytes, longs, checksum);
                }
                longs.put(column.page(first));
            }
        }
        flush(file, bytes, longs, checksum);
        flush(file, bytes, longs.put(columns.size()).put(checksum.getValue()).put(MAGIC), checksum);
    }

    private static void flush(FileChannel file, ByteBuffer bytes, LongBuffer longs, CRC32C checksum)
            throws IOException {
        checksum.update(bytes.clear().limit(longs.position() * Long.BYTES));
        for (bytes.rewind(); bytes.hasRemaining(); ) {
            file.write(bytes);
        }
        longs.clear();
    }

    /** Maps a file's columns. They stay valid after the file is closed or deleted. */
    static List<LongColumn> read(FileChannel file) throws IOException {
        long length = file.size() / Long.BYTES - TRAILER_LONGS;
        LongBuffer trailer =
                length < 0 ? null : map(file, length, TRAILER_LONGS).asLongBuffer();
        if (trailer == null || trailer.get(2) != MAGIC || trailer.get(0) < 0 || trailer.get(0) > length) {
            throw new IOException("it is cut off, or is no index");
        }
        List<LongBuffer> regions = new ArrayList<>();
        CRC32C checksum = new CRC32C();
        for (long first = 0; first < length; first += REGION_LONGS) {
            // Regions overlap by a page, so that each page lies within one.
            ByteBuffer region = map(file, first, Math.min(REGION_LONGS + LongColumn.PAGE, length - first));
            regions.add(region.asLongBuffer());
            checksum.update(region.slice(0, Math.min(region.limit(), REGION_LONGS * Long.BYTES)));
        }
        LongBuffer sizes = map(file, length - trailer.get(0), trailer.get(0)).asLongBuffer();
        LongFunction<FilePage> pages =
                at -> new FilePage(regions.get((int) (at / REGION_LONGS)), (int) (at % REGION_LONGS));
        List<LongColumn> columns = new ArrayList<>();
        long position = 0;
        while (checksum.getValue() == trailer.get(1) && sizes.hasRemaining() && position < length) {
            long size = sizes.get();
            if (size < 0 || position + size > length) {
                break;
            }
            columns.add(new LongColumn((int) size, position, pages));
            position += size;
        }
        if (position != length - trailer.get(0) || columns.isEmpty()) {
            throw new IOException("it is damaged");
        }
        return columns;
    }

    private static ByteBuffer map(FileChannel file, long firstLong, long longs) throws IOException {
        return file.map(FileChannel.MapMode.READ_ONLY, firstLong * Long.BYTES, longs * Long.BYTES)
                .order(ByteOrder.nativeOrder());
    }
}

package org.spanwake.engine.internal.ftrace;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.engine.internal.ftrace.EventFormat.Field;

/**
 * Steps through the events in a page of the kernel's ring buffer, and reads the fields of the current one. A field that
 * lies outside its event reads as zero or as empty. The layout is in the kernel's include/linux/ring_buffer.h.
 */
final class PageReader {
    private static final int PADDING = 29;
    private static final int LONG_DELTA = 30;
    private static final int ABSOLUTE_TIME = 31;
    private static final int TYPE_BITS = 5;
    private static final int DELTA_BITS = 27;
    private static final int DELTA_MASK = (1 << DELTA_BITS) - 1;
    private static final long FOLLOWS_LOSS = 1L << 31;
    private static final long HAS_LOSS_COUNT = 1L << 30;

    /** Every event starts with its id in two bytes, its flags, a byte that is not needed, and its thread. */
    private static final int COMMON_BYTES = 8;

    /** The flags of a hard interrupt, a softirq and an NMI. */
    private static final int INTERRUPT_FLAGS = 0x08 | 0x10 | 0x40;

    private final TracedKernel kernel;
    private ByteBuffer page = ByteBuffer.allocate(0);
    private int position;
    private int pageEnd;
    private int start;
    private int size;
    private long time;

    PageReader(TracedKernel kernel) {
        this.kernel = kernel;
    }

    /** Starts a page. Returns how many events were lost before it, which is 1 if the page had no room to say. */
    long open(byte[] data, int offset, int length) throws DamagedPageException {
        if (page.array() != data) {
            page = ByteBuffer.wrap(data).order(kernel.order());
        }
        position = offset + Long.BYTES + kernel.longBytes();
        pageEnd = 0;
        int room = offset + length - position;
        if (room < 0) {
            throw new DamagedPageException("a page is shorter than its header");
        }
        time = page.getLong(offset);
        long commit = number(offset + Long.BYTES, kernel.longBytes());
        int used = (int) commit & DELTA_MASK;
        if (used > room) {
            throw new DamagedPageException("a page claims more data than it holds");
        }
        pageEnd = position + used;
        boolean counted = (commit & HAS_LOSS_COUNT) != 0 && room - used >= kernel.longBytes();
        return (commit & FOLLOWS_LOSS) == 0 ? 0 : counted ? Math.max(1, number(pageEnd, kernel.longBytes())) : 1;
    }

    boolean next() throws DamagedPageException {
        boolean littleEndian = kernel.order() == ByteOrder.LITTLE_ENDIAN;
        while (position < pageEnd) {
            int header = (int) word();
            int type = littleEndian ? header & (1 << TYPE_BITS) - 1 : header >>> DELTA_BITS;
            int delta = littleEndian ? header >>> TYPE_BITS : header & DELTA_MASK;
            if (type == PADDING && delta == 0) {
                position = pageEnd;
            } else if (type == LONG_DELTA) {
                time += (word() << DELTA_BITS) + delta;
            } else if (type == ABSOLUTE_TIME) {
                // It has only the low 59 bits.
                time = time & -1L << Integer.SIZE + DELTA_BITS | word() << DELTA_BITS | delta;
            } else {
                time += delta;
                long bytes = type == 0 || type == PADDING ? word() - Integer.BYTES + 3 & ~3 : type * 4L;
                if (bytes < (type == PADDING ? 0 : COMMON_BYTES) || bytes > pageEnd - position) {
                    throw new DamagedPageException("an event's length is impossible");
                }
                start = position;
                size = (int) bytes;
                position += size;
                if (type != PADDING) {
                    return true;
                }
            }
        }
        return false;
    }

    private long word() throws DamagedPageException {
        if (pageEnd - position < Integer.BYTES) {
            throw new DamagedPageException("a page ends inside an event");
        }
        position += Integer.BYTES;
        return number(position - Integer.BYTES, Integer.BYTES);
    }

    private long number(int at, int bytes) {
        return switch (bytes) {
            case Long.BYTES -> page.getLong(at);
            case Integer.BYTES -> Integer.toUnsignedLong(page.getInt(at));
            case Short.BYTES -> page.getChar(at);
            default -> page.get(at) & 0xFF;
        };
    }

    long time() {
        return time;
    }

    int id() {
        return page.getChar(start);
    }

    int tid() {
        return page.getInt(start + Integer.BYTES);
    }

    boolean isInInterrupt() {
        return (page.get(start + Short.BYTES) & INTERRUPT_FLAGS) != 0;
    }

    /** The value of a field, or 0 if the format has no such field. */
    long integer(@Nullable Field field) {
        if (field == null) {
            return 0;
        }
        long value = integer(field.offset(), field.size());
        int unused = Long.SIZE - Byte.SIZE * field.size();
        return field.signed() ? value << unused >> unused : value;
    }

    /** The unsigned number at an offset in the event. */
    long integer(int offset, int bytes) {
        return offset + Math.max(1, bytes) > size ? 0 : number(start + offset, bytes);
    }

    /** The array that the page is in. */
    byte[] data() {
        return page.array();
    }

    /** Where an array or a text starts in {@link #data}. */
    int offset(Field field) {
        int offset = field.isLocator() ? (int) integer(field) & 0xFFFF : field.offset();
        return start + Math.min(size, field.isRelativeLocator() ? offset + field.offset() + field.size() : offset);
    }

    int length(Field field) {
        int length = field.isLocator() ? (int) integer(field) >>> Short.SIZE : field.size();
        return Math.min(length, start + size - offset(field));
    }

    void copyString(@Nullable Field field, StreamWriter out) {
        out.string(data(), field == null ? 0 : offset(field), field == null ? 0 : length(field));
    }
}

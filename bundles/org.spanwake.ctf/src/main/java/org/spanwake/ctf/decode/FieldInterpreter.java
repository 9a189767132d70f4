package org.spanwake.ctf.decode;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;

/**
 * Decodes fields by running a {@link Program} over a packet's bytes, with no allocation. The results go to registers:
 * each holds an integer, or the position and extent (length) of a string or an array.
 */
public final class FieldInterpreter {
    /** The extent of a field that the event does not have. */
    private static final int ABSENT = -1;

    /** The most bytes in a string, and elements in a sequence. LTTng's own are under a page. */
    private static final int MAX_LENGTH = 1 << 24;

    private long[] values = new long[Role.values().length];
    private int[] extents = new int[values.length];
    private ByteBuffer data = ByteBuffer.allocate(0);
    final PacketBuffer buffer = new PacketBuffer();
    long position;
    long limit;
    long clock;

    /** Starts decoding a new packet, which begins at index 0 of {@code bytes}. */
    public void load(ByteBuffer bytes) {
        data = bytes.order(ByteOrder.LITTLE_ENDIAN);
        position = 0;
        buffer.clear();
        limit = bytes.limit() * 8L;
    }

    public void limit(long bits) {
        limit = bits;
    }

    public ByteBuffer data() {
        return data;
    }

    public long position() {
        return position;
    }

    /** The clock's value in cycles, as the timestamps so far have set it. */
    public long clock() {
        return clock;
    }

    public long value(int register) {
        return values[register];
    }

    public long value(Role role) {
        return values[role.ordinal()];
    }

    /** Copies {@code count} registers into {@code words} from index {@code first}, laid out as {@link Slots}. */
    public void copy(int register, int count, long[] words, int first) {
        Arrays.fill(words, first - Slots.presenceWords(count), first, 0);
        for (int slot = 0; slot < count; slot++) {
            int extent = extents[register + slot];
            words[first + slot] = extent > 0 ? Slots.range(values[register + slot], extent) : values[register + slot];
            words[first - 1 - (slot >>> 6)] |= extent == ABSENT ? 0 : 1L << slot;
        }
    }

    /** Reads an event's header, and returns the id of its class. */
    public long header(StreamLayout layout) {
        run(layout.eventHeader());
        return value(Role.EVENT_CLASS);
    }

    public void run(Program program) {
        if (program.registers > values.length) {
            values = Arrays.copyOf(values, program.registers);
            extents = Arrays.copyOf(extents, program.registers);
        }
        try {
            position = execute(program, position);
        } catch (IndexOutOfBoundsException e) {
            throw overrun();
        }
        if (position > limit) {
            throw overrun();
        }
    }

    private static DecodeException overrun() {
        return new DecodeException("a field runs past the end of its packet");
    }

    private long execute(Program program, long start) {
        int[] code = program.code;
        long at = start;
        int pc = 0;
        long repeats = 0;
        while (true) {
            at += code[pc++];
            int op = code[pc++];
            if (op == Op.END) {
                return at;
            }
            int operand = code[pc++];
            switch (op) {
                case Op.ALIGN -> at = (at + operand) & ~(long) operand;

                case Op.U8 -> at += set(operand, data.get(index(at)) & 0xFFL, 8);
                case Op.U16 -> at += set(operand, data.getShort(index(at)) & 0xFFFFL, 16);
                case Op.U32 -> at += set(operand, data.getInt(index(at)) & 0xFFFF_FFFFL, 32);
                case Op.S32 -> at += set(operand, data.getInt(index(at)), 32);
                case Op.I64 -> at += set(operand, data.getLong(index(at)), 64);
                case Op.BITS -> {
                    long value = Bits.read(data, at, code[pc], code[pc + 1] != 0, code[pc + 2] != 0, code[pc + 3] != 0);
                    at += set(operand, value, code[pc]);
                    pc += 4;
                }
                case Op.VARINT -> at = varInt(operand, at, code[pc++] != 0);
                case Op.STRING -> at = string(operand, at, code[pc++]);
                case Op.BLOCK -> {
                    values[operand] = at;
                    extents[operand] = length(code[pc], code[pc + 1], at);
                    at += (long) extents[operand] * code[pc + 2];
                    pc += 3;
                }
                case Op.COUNT -> {
                    values[operand] = length(code[pc], code[pc + 1], at);
                    pc += 2;
                }
                case Op.REPEAT -> {
                    if (++repeats > FieldClass.MAX_DEPTH * (at - start + Long.SIZE)) {
                        throw new DecodeException("an array repeats elements that have no size");
                    }
                    pc = values[operand]-- > 0 ? pc + 1 : code[pc];
                }
                case Op.SELECT -> pc = select(values[operand], program.tables[code[pc]], code[pc + 1]);
                case Op.JUMP -> pc = operand;
                case Op.CLOCK -> clock = extendClock(values[operand], code[pc++]);
                case Op.ABSENT -> Arrays.fill(extents, operand, operand + code[pc++], ABSENT);
                case Op.COPY -> set(code[pc++], values[operand], 0);
                default -> throw new IllegalStateException("instruction " + op);
            }
        }
    }

    private static int index(long bit) {
        return (int) (bit >>> 3);
    }

    private int set(int register, long value, int bits) {
        values[register] = value;
        extents[register] = 0;
        return bits;
    }

    /**
     * Rebuilds the full clock value from a short timestamp, which holds only its low bits. If those went down, they are
     * taken to have wrapped exactly once.
     */
    private long extendClock(long low, int bits) {
        if (bits == Long.SIZE) {
            return low;
        }
        long period = 1L << bits;
        long extended = (clock & -period) | low;
        return extended < clock ? extended + period : extended;
    }

    private int length(int register, int constant, long at) {
        long length = register < 0 ? constant : values[register];
        if (length < 0 || length > limit - at) {
            throw overrun();
        }
        return limited(length);
    }

    private static int limited(long length) {
        if (length > MAX_LENGTH) {
            throw new DecodeException("a string or a sequence is over the limit of 16 Mi elements");
        }
        return (int) length;
    }

    private static int select(long selector, long[] table, int otherwise) {
        for (int row = 0; row < table.length; row += 3) {
            if (Long.compareUnsigned(selector - table[row], table[row + 1] - table[row]) <= 0) {
                return (int) table[row + 2];
            }
        }
        if (otherwise < 0) {
            throw new DecodeException("a variant has no option for the selector " + selector);
        }
        return otherwise;
    }

    private long varInt(int register, long at, boolean signed) {
        int index = index(at);
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int group = data.get(index++);
            value |= (long) (group & 0x7F) << shift;
            if (group >= 0) {
                int unused = Math.max(0, Long.SIZE - shift - 7);
                set(register, signed ? value << unused >> unused : value, 0);
                return index * 8L;
            }
        }
        throw new DecodeException("a variable-length integer has more than 64 bits");
    }

    private long string(int register, long at, int unit) {
        int start = index(at);
        int end = start;
        for (int last = data.limit() - Long.BYTES; unit == 1 && end <= last; ) {
            int length = Bits.bytesBeforeNull(data.getLong(end));
            end += length;
            if (length < Long.BYTES) {
                break;
            }
        }
        while (unit == 1 ? data.get(end) != 0 : (unit == 2 ? data.getShort(end) : data.getInt(end)) != 0) {
            end += unit;
        }
        values[register] = at;
        extents[register] = limited(end - start);
        return (end + unit) * 8L;
    }
}

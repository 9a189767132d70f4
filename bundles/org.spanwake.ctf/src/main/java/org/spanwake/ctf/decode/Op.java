package org.spanwake.ctf.decode;

/**
 * The opcodes of a {@link Program}. An instruction is the number of bits to skip first, then its opcode, then its
 * operands. Positions and sizes are in bits.
 */
final class Op {
    static final int END = 0;
    /** Aligns the position. Operand: the alignment minus 1. */
    static final int ALIGN = 1;

    /** Reads a little-endian integer that starts on a byte, as do the next four opcodes. Operand: register. */
    static final int U8 = 2;

    static final int U16 = 3;
    static final int U32 = 4;
    static final int S32 = 5;
    static final int I64 = 6;
    /** Reads any other fixed-length integer. Operands: register, bits, signed, big-endian, reversed. */
    static final int BITS = 7;
    /** Reads a variable-length integer. Operands: register, signed. */
    static final int VARINT = 8;
    /** Reads a null-terminated string. Operands: register, bytes in a code unit. */
    static final int STRING = 9;
    /**
     * Reads an array whose elements all have one size. Operands: register, length register or -1, fixed length, bits in
     * an element.
     */
    static final int BLOCK = 10;
    /** Starts the loop over any other array. Operands: counter register, length register or -1, fixed length. */
    static final int COUNT = 11;
    /** Counts down one element of that loop. Operands: counter register, jump target for when it has run out. */
    static final int REPEAT = 12;
    /**
     * Jumps to a variant's option. Operands: selector register, index of a table of (low, high, target), and the target
     * when no row matches or -1.
     */
    static final int SELECT = 13;
    /** Jumps. Operand: target. */
    static final int JUMP = 14;
    /** Sets the low bits of the clock. Operands: register, bits. */
    static final int CLOCK = 15;
    /** Marks registers as fields that the event does not have. Operands: first register, count. */
    static final int ABSENT = 16;
    /** Copies an integer. Operands: source register, destination register. */
    static final int COPY = 17;

    private Op() {}
}

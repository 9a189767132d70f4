package org.spanwake.ctf.decode;

/** The instructions of a {@link Program}. Operands follow each in the code; positions and sizes are in bits. */
final class Op {
    static final int END = 0;
    /** alignment - 1. */
    static final int ALIGN = 1;
    /** bits. */
    static final int SKIP = 2;
    /** register. This and the next five read little-endian integers that start on a byte. */
    static final int U8 = 3;

    static final int U16 = 4;
    static final int U32 = 5;
    static final int S32 = 6;
    static final int I64 = 7;
    /** register, bits, signed, big-endian: any other fixed-length integer. */
    static final int BITS = 8;
    /** register, signed. */
    static final int VARINT = 9;
    /** register, bytes in a code unit. */
    static final int STRING = 10;
    /** register, length register or -1, length, bits in an element: an array whose elements have one size. */
    static final int BLOCK = 11;
    /** counter register, length register or -1, length: starts any other array. */
    static final int COUNT = 12;
    /** counter register, where to go when it has run out. */
    static final int REPEAT = 13;
    /** selector register, table of (low, high, target), target when none matches or -1. */
    static final int SELECT = 14;
    /** target. */
    static final int JUMP = 15;
    /** register, bits: sets the low bits of the clock. */
    static final int CLOCK = 16;
    /** register. */
    static final int ABSENT = 17;
    /** from register, to register. */
    static final int COPY = 18;

    private Op() {}
}

package org.spanwake.ctf.decode;

/**
 * The instructions of a {@link Program}. In the code, each follows the distance to skip before it, and its operands
 * follow it; positions and sizes are in bits.
 */
final class Op {
    static final int END = 0;
    /** alignment - 1. */
    static final int ALIGN = 1;

    /** register. This and the next five read little-endian integers that start on a byte. */
    static final int U8 = 2;

    static final int U16 = 3;
    static final int U32 = 4;
    static final int S32 = 5;
    static final int I64 = 6;
    /** register, bits, signed, big-endian: any other fixed-length integer. */
    static final int BITS = 7;
    /** register, signed. */
    static final int VARINT = 8;
    /** register, bytes in a code unit. */
    static final int STRING = 9;
    /** register, length register or -1, length, bits in an element: an array whose elements have one size. */
    static final int BLOCK = 10;
    /** counter register, length register or -1, length: starts any other array. */
    static final int COUNT = 11;
    /** counter register, where to go when it has run out. */
    static final int REPEAT = 12;
    /** selector register, table of (low, high, target), target when none matches or -1. */
    static final int SELECT = 13;
    /** target. */
    static final int JUMP = 14;
    /** register, bits: sets the low bits of the clock. */
    static final int CLOCK = 15;
    /** first register, count. */
    static final int ABSENT = 16;
    /** from register, to register. */
    static final int COPY = 17;

    private Op() {}
}

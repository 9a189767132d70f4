package org.spanwake.ctf.decode;

/** The instructions (see {@link Op}) with which {@link FieldInterpreter} decodes a header, a context or an event. */
public final class Program {
    final int[] code;
    final long[][] tables;
    final int registers;

    Program(int[] code, long[][] tables, int registers) {
        this.code = code;
        this.tables = tables;
        this.registers = registers;
    }
}

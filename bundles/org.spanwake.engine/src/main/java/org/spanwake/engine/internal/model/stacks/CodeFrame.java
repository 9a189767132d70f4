package org.spanwake.engine.internal.model.stacks;

import org.spanwake.engine.internal.store.Row;

/**
 * One line of one function, in any language.
 *
 * @param function the full name, which starts with its package: {@code com.shop.Store.serve} or {@code main.(*T).f}
 * @param name the name for a sentence, such as {@code Store.serve}
 * @param file the source file; empty if the recording does not say
 * @param line 0 if the recording does not say
 * @param library whether it belongs to the language's runtime or to a known library, and so not to the application
 */
public record CodeFrame(String function, String name, String file, int line, boolean library) {
    /** The frame for a sentence, such as "Store.serve (line 240)". */
    public String label() {
        return line == 0 ? name : name + " (line " + line + ")";
    }

    /** The frame for a table, such as "com.shop.Store.serve:240". */
    public String id() {
        return line == 0 ? function : function + ":" + line;
    }

    void save(Row row) {
        row.put("function", function)
                .put("name", name)
                .put("file", file)
                .put("line", line)
                .put("library", library);
    }

    static CodeFrame load(Row row) {
        return new CodeFrame(
                row.text("function"), row.text("name"), row.text("file"), row.integer("line"), row.flag("library"));
    }
}

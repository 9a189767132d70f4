package org.spanwake.engine.internal.output.delivery;

/** A document for the bulk API. Its index and id need no escaping in JSON. */
record BulkDocument(String index, String id, String json) {
    /** The action that stores a document, and replaces one with the same id. */
    static final String INDEX = "index";

    /** The action that stores a document only if its id is new. */
    static final String CREATE = "create";

    /** Its two lines in a bulk request: the action and the document. */
    String lines(String action) {
        return "{\"" + action + "\":{\"_index\":\"" + index + "\",\"_id\":\"" + id + "\"}}\n" + json + "\n";
    }
}

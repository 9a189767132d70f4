package org.spanwake.emitter.internal;

import java.util.function.Consumer;

/** Loads a native library for the class loader that defines this class. */
public final class NativeLoader implements Consumer<String> {
    @Override
    public void accept(String path) {
        System.load(path);
    }
}

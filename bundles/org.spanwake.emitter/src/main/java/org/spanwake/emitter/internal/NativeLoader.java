package org.spanwake.emitter.internal;

import java.util.function.Consumer;

/**
 * Loads a native library on behalf of another class loader. The JVM binds a library to the loader of the class that
 * loads it, so {@link LttngAgent} defines this class in the loader that needs the library.
 */
public final class NativeLoader implements Consumer<String> {
    @Override
    public void accept(String path) {
        System.load(path);
    }
}

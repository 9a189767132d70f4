package org.spanwake.emitter.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Loads a fresh copy of some of our classes, so that they can use classes that our own loader cannot see, such as the
 * application's tracing library or LTTng's agent.
 */
public final class InjectingClassLoader extends URLClassLoader {
    /** The name of this package with its last dot. It is computed, because the agent's jar relocates the package. */
    private static final String SHARED = InjectingClassLoader.class.getName().replaceFirst("[^.]+$", "");

    private final String prefix;

    /**
     * Creates a loader that defines the classes whose names start with {@code prefix}. They are to see the classes of
     * {@code jars}, of {@code parent} and of this package.
     */
    public InjectingClassLoader(URL[] jars, @Nullable ClassLoader parent, String prefix) {
        super(jars, parent);
        this.prefix = prefix;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(prefix)) {
            return name.startsWith(SHARED) ? Class.forName(name) : super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : define(name);
    }

    private Class<?> define(String name) throws ClassNotFoundException {
        try (InputStream in = InjectingClassLoader.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] buffer = new byte[4096];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}

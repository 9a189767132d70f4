package org.spanwake.emitter.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import org.jspecify.annotations.Nullable;

/** Defines some of our classes anew, beside classes that our own loader cannot see. */
public final class InjectingClassLoader extends URLClassLoader {
    private static final String SHARED = InjectingClassLoader.class.getName().replace("Annex", "");

    private final String prefix;

    /** Classes whose names start with {@code prefix} see those of {@code jars} and {@code parent}, and this package. */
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

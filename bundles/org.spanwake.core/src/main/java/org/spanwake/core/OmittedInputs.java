package org.spanwake.core;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.QualifiedName;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;

/**
 * Keeps with an experiment what was left out when it was made of a recording. Its analysis sees only the members, and
 * so could not tell that a whole host is missing.
 */
public final class OmittedInputs {
    /** Eclipse refuses a property of over 2,048 characters, so each note has one of its own. */
    private static final int MAX_LENGTH = 2000;

    private static final List<Counter> KINDS =
            Stream.of(Counter.values()).filter(Counter::isOmission).toList();

    private OmittedInputs() {}

    private static QualifiedName key(Counter kind, int index) {
        return new QualifiedName("org.spanwake.core", "omitted-1." + kind + "." + index);
    }

    /** Saves the notes about what was left out, and returns whether they differ from those saved before. */
    public static boolean remember(IResource experiment, Counters counters) throws CoreException {
        boolean changed = false;
        for (Counter kind : KINDS) {
            List<String> before = saved(experiment, kind);
            List<String> notes = counters.notes(kind).stream()
                    .map(note -> note.substring(0, Math.min(note.length(), MAX_LENGTH)))
                    .toList();
            for (int i = 0; i < Math.max(before.size(), notes.size()); i++) {
                experiment.setPersistentProperty(key(kind, i), i < notes.size() ? notes.get(i) : null);
            }
            changed |= !notes.equals(before);
        }
        return changed;
    }

    private static List<String> saved(IResource experiment, Counter kind) throws CoreException {
        List<String> notes = new ArrayList<>();
        while (experiment.getPersistentProperty(key(kind, notes.size())) != null) {
            notes.add(experiment.getPersistentProperty(key(kind, notes.size())));
        }
        return notes;
    }

    /** Adds the saved notes to those of an analysis. That has found by itself what is wrong inside a member. */
    static void addTo(Counters counters, ITmfTrace trace) throws IOException {
        IResource resource = trace.getResource();
        if (resource == null || !resource.isAccessible()) {
            return;
        }
        try {
            for (Counter kind : KINDS) {
                List<String> known = counters.notes(kind).stream()
                        .map(OmittedInputs::withoutFolder)
                        .toList();
                saved(resource, kind).stream()
                        .filter(note -> !known.contains(withoutFolder(note)))
                        .forEach(note -> counters.raise(kind, note));
            }
        } catch (CoreException e) {
            throw new IOException(trace.getName() + ": its properties cannot be read. Open the recording again.", e);
        }
    }

    /** One note may name an archive, and another the folder that it was unpacked to. */
    private static String withoutFolder(String note) {
        return note.substring(note.lastIndexOf('/') + 1);
    }
}

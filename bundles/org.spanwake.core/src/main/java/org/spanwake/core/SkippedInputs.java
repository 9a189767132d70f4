package org.spanwake.core;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.QualifiedName;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;

/**
 * Keeps with an experiment what could not be read when it was made of a recording. Its analysis sees only the members,
 * and so could not tell that a whole host is missing.
 */
public final class SkippedInputs {
    /** Eclipse refuses a property of over 2,048 characters, so each note has one of its own. */
    private static final int MAX_LENGTH = 2000;

    private SkippedInputs() {}

    private static QualifiedName key(int index) {
        return new QualifiedName("org.spanwake.core", "skipped" + index);
    }

    /** Saves the notes, and returns whether they differ from those saved before. */
    public static boolean remember(IResource experiment, List<String> notes) throws CoreException {
        List<String> before = of(experiment);
        for (int i = 0; i < Math.max(before.size(), notes.size()); i++) {
            String note = i < notes.size() ? notes.get(i) : null;
            experiment.setPersistentProperty(
                    key(i), note == null ? null : note.substring(0, Math.min(note.length(), MAX_LENGTH)));
        }
        return !before.equals(of(experiment));
    }

    private static List<String> of(IResource experiment) throws CoreException {
        List<String> notes = new ArrayList<>();
        while (experiment.getPersistentProperty(key(notes.size())) != null) {
            notes.add(experiment.getPersistentProperty(key(notes.size())));
        }
        return notes;
    }

    /** Adds the saved notes to those of an analysis. That has found by itself what is wrong inside a member. */
    static void addTo(Counters counters, ITmfTrace trace) throws IOException {
        IResource resource = trace.getResource();
        if (resource == null || !resource.isAccessible()) {
            return;
        }
        List<String> known = counters.notes(Counter.SKIPPED_INPUTS).stream()
                .map(SkippedInputs::withoutFolder)
                .toList();
        try {
            of(resource).stream()
                    .filter(note -> !known.contains(withoutFolder(note)))
                    .forEach(note -> counters.raise(Counter.SKIPPED_INPUTS, note));
        } catch (CoreException e) {
            throw new IOException(trace.getName() + ": its properties cannot be read. Open the recording again.", e);
        }
    }

    /** One note may name an archive, and another the folder that it was unpacked to. */
    private static String withoutFolder(String note) {
        return note.substring(note.lastIndexOf('/') + 1);
    }
}

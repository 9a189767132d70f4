package org.spanwake.ui;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;

/**
 * Starts watching for recordings. It also opens the one that {@code spanwake open} names, which lists its paths in
 * {@code SPANWAKE_OPEN}, one to a line.
 */
public final class OpenAtStartup implements IStartup {
    @Override
    public void earlyStartup() {
        RecordingWatcher.start();
        List<Path> folders = requireNonNullElse(System.getenv("SPANWAKE_OPEN"), "")
                .lines()
                .map(Path::of)
                .toList();
        if (!folders.isEmpty()) {
            PlatformUI.getWorkbench().getDisplay().asyncExec(() -> {
                IWorkbenchWindow window = RecordingOpener.window();
                window.getShell().setMaximized(true);
                RecordingOpener.open(window, folders);
            });
        }
    }
}

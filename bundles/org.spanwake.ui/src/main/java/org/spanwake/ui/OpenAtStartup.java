package org.spanwake.ui;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;

/**
 * Opens a recording at startup, for {@code spanwake open}, which lists its folders in {@code SPANWAKE_OPEN}, one to a
 * line.
 */
public final class OpenAtStartup implements IStartup {
    @Override
    public void earlyStartup() {
        List<Path> folders = requireNonNullElse(System.getenv("SPANWAKE_OPEN"), "")
                .lines()
                .map(Path::of)
                .toList();
        if (!folders.isEmpty()) {
            IWorkbench workbench = PlatformUI.getWorkbench();
            workbench.getDisplay().asyncExec(() -> {
                IWorkbenchWindow window = workbench.getWorkbenchWindows()[0];
                window.getShell().setMaximized(true);
                RecordingOpener.open(window, folders);
            });
        }
    }
}

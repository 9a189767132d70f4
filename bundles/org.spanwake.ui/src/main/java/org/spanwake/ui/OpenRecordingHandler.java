package org.spanwake.ui;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.commands.ExecutionException;
import org.eclipse.swt.widgets.DirectoryDialog;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.handlers.HandlerUtil;
import org.jspecify.annotations.Nullable;

/** Handles File &gt; Open Recording: asks for a session folder, and opens it. */
public final class OpenRecordingHandler extends AbstractHandler {
    @Override
    public @Nullable Object execute(ExecutionEvent event) throws ExecutionException {
        IWorkbenchWindow window = HandlerUtil.getActiveWorkbenchWindowChecked(event);
        DirectoryDialog dialog = new DirectoryDialog(window.getShell());
        dialog.setText("Open Recording: choose a session folder, with kernel/ and ust/ below it");
        // GTK would start in "Recent", where a typed path cannot be opened.
        Path home = Path.of(System.getProperty("user.home"));
        dialog.setFilterPath(
                (Files.isDirectory(home.resolve("lttng-traces")) ? home.resolve("lttng-traces") : home).toString());
        String folder = dialog.open();
        if (folder != null) {
            RecordingOpener.open(window, List.of(Path.of(folder)));
        }
        return null;
    }
}

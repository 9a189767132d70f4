package org.spanwake.ui;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.dialogs.Dialog;
import org.eclipse.jface.dialogs.IDialogConstants;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.DirectoryDialog;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Shell;

/**
 * Asks for a recording. The system's choosers take either a folder or files, so it has a button for each, beside a
 * field for a typed or recent path.
 */
@SuppressWarnings("NullAway.Init") // createDialogArea sets the field
final class OpenRecordingDialog extends Dialog {
    private static final int FOLDER = IDialogConstants.CLIENT_ID;
    private static final int FILES = IDialogConstants.CLIENT_ID + 1;
    private static final String RECENT = "recentRecordings";
    private static final int MAX_RECENT = 10;

    private final IEclipsePreferences preferences = InstanceScope.INSTANCE.getNode("org.spanwake.ui");
    private final List<String> recent = preferences.get(RECENT, "").lines().toList();
    private final Consumer<List<Path>> onChoice;
    private Combo field;

    OpenRecordingDialog(Shell parent, Consumer<List<Path>> onChoice) {
        super(parent);
        this.onChoice = onChoice;
        setBlockOnOpen(false);
    }

    @Override
    protected Control createDialogArea(Composite parent) {
        getShell().setText("Open Recording");
        Composite area = (Composite) super.createDialogArea(parent);
        new Label(area, SWT.NONE).setText("The &path of a session's folder, of an archive, or of a span file:");
        field = new Combo(area, SWT.DROP_DOWN);
        GridDataFactory.fillDefaults()
                .grab(true, false)
                .hint(convertWidthInCharsToPixels(70), SWT.DEFAULT)
                .applyTo(field);
        field.setItems(recent.toArray(String[]::new));
        field.addListener(
                SWT.Modify,
                event -> getButton(IDialogConstants.OK_ID)
                        .setEnabled(!field.getText().isBlank()));
        return area;
    }

    @Override
    protected void createButtonsForButtonBar(Composite parent) {
        createButton(parent, FOLDER, "Choose a &Folder...", false);
        createButton(parent, FILES, "Choose F&iles...", false);
        createButton(parent, IDialogConstants.CANCEL_ID, IDialogConstants.CANCEL_LABEL, false);
        createButton(parent, IDialogConstants.OK_ID, "Open", true).setEnabled(false);
    }

    @Override
    protected void buttonPressed(int button) {
        switch (button) {
            case FOLDER -> choose(askForFolder());
            case FILES -> choose(askForFiles());
            case IDialogConstants.OK_ID -> {
                String typed = field.getText().strip();
                choose(List.of(typed.startsWith("~/") ? home().resolve(typed.substring(2)) : Path.of(typed)));
            }
            default -> super.buttonPressed(button);
        }
    }

    private List<Path> askForFolder() {
        DirectoryDialog dialog = new DirectoryDialog(getShell());
        dialog.setText("Open Recording: choose a session's folder, with kernel/ and ust/ below it");
        dialog.setFilterPath(startFolder().toString());
        return Stream.ofNullable(dialog.open()).map(Path::of).toList();
    }

    private List<Path> askForFiles() {
        FileDialog dialog = new FileDialog(getShell(), SWT.OPEN | SWT.MULTI);
        dialog.setText("Open Recording: choose archives or span files");
        dialog.setFilterPath(startFolder().toString());
        return dialog.open() == null
                ? List.of()
                : Stream.of(dialog.getFileNames())
                        .map(Path.of(dialog.getFilterPath())::resolve)
                        .toList();
    }

    /** Where the choosers start. GTK would start in "Recent", where a typed path cannot be opened. */
    private Path startFolder() {
        return Stream.concat(
                        recent.stream().map(path -> Path.of(path, "..").normalize()),
                        Stream.of(home().resolve("lttng-traces")))
                .filter(Files::isDirectory)
                .findFirst()
                .orElse(home());
    }

    private static Path home() {
        return Path.of(System.getProperty("user.home"));
    }

    private void choose(List<Path> paths) {
        if (!paths.isEmpty()) {
            preferences.put(
                    RECENT,
                    Stream.concat(paths.stream().filter(Files::exists).map(Path::toString), recent.stream())
                            .distinct()
                            .limit(MAX_RECENT)
                            .collect(Collectors.joining("\n")));
            okPressed();
            onChoice.accept(paths);
        }
    }
}

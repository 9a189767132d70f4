package org.spanwake.ui;

import java.time.Duration;
import java.util.List;
import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.wizard.WizardPage;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Spinner;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Availability;
import org.spanwake.engine.internal.io.HttpEndpoint;

/** The wizard page that asks for a Jaeger server. The address is remembered; the header is never stored. */
@SuppressWarnings("NullAway.Init") // createControl sets the controls
final class JaegerPage extends WizardPage {
    private static final String ADDRESS = "jaegerAddress";
    private static final int MOST_SECONDS = 3600;

    private final IEclipsePreferences preferences = InstanceScope.INSTANCE.getNode("org.spanwake.ui");
    private final @Nullable ITmfTrace trace = TmfTraceManager.getInstance().getActiveTrace();
    private final @Nullable Requests requests =
            trace == null ? null : Availability.of(trace).requests();
    private Text address;
    private Text header;
    private Spinner seconds;

    JaegerPage() {
        super("jaeger", "Fetch Spans from Jaeger", null);
        setDescription(
                "Adds services, operations, tags and logs to the recording's spans, and the spans of untraced hosts.");
    }

    @Override
    public void createControl(Composite parent) {
        Composite form = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().numColumns(2).applyTo(form);
        address = field(form, "&Address of Jaeger's UI:", SWT.NONE, "http://HOST:16686");
        header = field(form, "H&eader (optional, not saved):", SWT.PASSWORD, "Authorization: Bearer TOKEN");
        new Label(form, SWT.NONE).setText("&Time-out in seconds:");
        seconds = new Spinner(form, SWT.BORDER);
        seconds.setValues((int) HttpEndpoint.DEFAULT_TIMEOUT.toSeconds(), 1, MOST_SECONDS, 0, 1, 10);
        address.setText(preferences.get(ADDRESS, ""));
        List.of(address, header).forEach(text -> text.addListener(SWT.Modify, event -> validate()));
        validate();
        setControl(form);
    }

    private static Text field(Composite form, String label, int style, String example) {
        new Label(form, SWT.NONE).setText(label);
        Text text = new Text(form, SWT.BORDER | style);
        text.setMessage(example);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(text);
        return text;
    }

    private void validate() {
        String problem = requests == null ? "Open a recording first, and let its analysis finish." : null;
        try {
            if (!address.getText().isBlank()) {
                server();
            }
        } catch (IllegalArgumentException e) {
            problem = "Not yet: " + e.getMessage() + ".";
        }
        setErrorMessage(problem);
        setPageComplete(problem == null && !address.getText().isBlank());
    }

    HttpEndpoint server() {
        return new HttpEndpoint(
                address.getText(), List.of(header.getText()), Duration.ofSeconds(seconds.getSelection()));
    }

    void rememberAddress() {
        preferences.put(ADDRESS, address.getText());
    }

    @Nullable
    ITmfTrace trace() {
        return trace;
    }

    @Nullable
    Requests requests() {
        return requests;
    }
}

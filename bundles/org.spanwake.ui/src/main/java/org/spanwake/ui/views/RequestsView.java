package org.spanwake.ui.views;

import java.util.Arrays;
import java.util.stream.Stream;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.resource.ColorRegistry;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.views.TmfView;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.text.Words;

/** The base of Spanwake's views that are not time graphs. Each shows the active recording. */
@SuppressWarnings("NullAway.Init") // createPartControl sets the controls
public abstract class RequestsView extends TmfView {
    private NoticeLine notice;
    private ViewUpdater updater;

    RequestsView(String id) {
        super(id);
    }

    abstract void createContent(Composite parent);

    /** Called on every change of the recording, the selection or the time range. */
    abstract void update(ITmfTrace trace, Requests requests);

    /** Drops all references to a recording that is closed or no longer active. */
    abstract void clear();

    @Override
    public final void createPartControl(Composite parent) {
        super.createPartControl(parent);
        notice = new NoticeLine(parent);
        Composite content = new Composite(notice.content(), SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(4, 2).applyTo(content);
        createContent(content);
        updater = new ViewUpdater(notice, () -> {
            content.setVisible(updater.requests() != null);
            if (updater.requests() == null) {
                clear();
            }
            updater.with((trace, requests) -> {
                notice.show("");
                update(trace, requests);
            });
        });
    }

    /** Shows a notice above the content until the next update. */
    void say(String line) {
        notice.show(line);
    }

    public ViewUpdater updater() {
        return updater;
    }

    @Override
    public void setFocus() {
        notice.content().setFocus();
    }

    static <C extends Control> C stretched(C control, boolean vertically) {
        GridDataFactory.fillDefaults()
                .grab(true, vertically)
                .hint(50, vertically ? 50 : SWT.DEFAULT)
                .applyTo(control);
        return control;
    }

    /** Fills a combo box with {@code first} and then the operations. The choice is kept if the list is unchanged. */
    static void offerOperations(Combo combo, Requests requests, String... first) {
        String[] items = Stream.concat(
                        Stream.of(first),
                        requests.summary().operations().stream().map(o -> Words.printable(o.label())))
                .toArray(String[]::new);
        if (!Arrays.equals(items, combo.getItems())) {
            combo.setItems(items);
            combo.select(0);
        }
    }

    static Color colour(Palette palette) {
        return colour(palette.colour());
    }

    /** Gets a colour from JFace's registry, which disposes of it, as the SWT of Trace Compass 6.2 requires. */
    static Color colour(String hex) {
        ColorRegistry registry = JFaceResources.getColorRegistry();
        if (!registry.hasValueFor(hex)) {
            int rgb = Integer.decode(hex);
            registry.put(hex, new RGB(rgb >> 16, rgb >> 8 & 0xFF, rgb & 0xFF));
        }
        return registry.get(hex);
    }
}

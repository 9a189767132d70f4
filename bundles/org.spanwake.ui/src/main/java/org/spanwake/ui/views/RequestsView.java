package org.spanwake.ui.views;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.resource.ColorRegistry;
import org.eclipse.jface.resource.ImageRegistry;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.PaletteData;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.views.TmfView;
import org.eclipse.ui.IPartListener2;
import org.eclipse.ui.IWorkbenchPartReference;
import org.eclipse.ui.actions.ActionFactory;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.text.Words;

/** The base of Spanwake's views that are not time graphs. Each shows the active recording. */
@SuppressWarnings("NullAway.Init") // createPartControl sets the controls
public abstract class RequestsView extends TmfView {
    private NoticeLine notice;
    private ViewUpdater updater;
    private Composite content;
    private @Nullable SearchBox search;
    private @Nullable Requests recording;
    private final IPartListener2 onShown = new IPartListener2() {
        @Override
        public void partVisible(IWorkbenchPartReference part) {
            if (part.getPart(false) == RequestsView.this) {
                updater.onUiThread(RequestsView.this::refresh);
            }
        }
    };

    RequestsView(String id) {
        super(id);
    }

    abstract void createContent(Composite parent);

    /** Called on every change of the recording, the selection or the time range, while the view is in sight. */
    abstract void update(ITmfTrace trace, Requests requests);

    /** Drops all references to a recording that is closed or no longer active. */
    abstract void clear();

    @Override
    public final void createPartControl(Composite parent) {
        super.createPartControl(parent);
        notice = new NoticeLine(parent);
        content = new Composite(notice.content(), SWT.NONE);
        GridLayoutFactory.fillDefaults().spacing(4, 2).applyTo(content);
        createContent(content);
        updater = new ViewUpdater(notice, this::refresh);
        getSite().getPage().addPartListener(onShown);
        updater.onUiThread(() -> PerspectiveUpgrade.apply(getSite().getWorkbenchWindow()));
    }

    /** Updates the view. One that is behind another tab does no work until it is shown. */
    void refresh() {
        content.setVisible(updater.requests() != null);
        if (updater.requests() != recording) {
            recording = updater.requests();
            Optional.ofNullable(search).ifPresent(SearchBox::clear);
            clear();
        }
        updater.with((trace, requests) -> {
            if (getSite().getPage().isPartVisible(this)) {
                notice.show("");
                Optional.ofNullable(search).ifPresent(box -> box.update(requests));
                update(trace, requests);
            }
        });
    }

    @Override
    public void dispose() {
        getSite().getPage().removePartListener(onShown);
        super.dispose();
    }

    /** Puts the search at the top of the content. */
    void addSearch() {
        search = new SearchBox(this, content);
    }

    /** Null if this view has no field for the search. */
    public @Nullable SearchBox search() {
        return search;
    }

    /** Runs something for one of the workbench's standard commands, while this view is active. */
    void handle(ActionFactory command, Runnable body) {
        getViewSite().getActionBars().setGlobalActionHandler(command.getId(), action(command.getId(), body));
    }

    static IAction action(String text, Runnable body) {
        return SpanMenu.action(text, true, body);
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
        // The search comes first, but takes the keyboard only when the user asks for it.
        Control[] controls = content.getChildren();
        if (Stream.of(controls).skip(search == null ? 0 : 1).noneMatch(Control::setFocus)) {
            notice.content().forceFocus();
        }
    }

    static <C extends Control> C stretched(C control, boolean vertically) {
        GridDataFactory.fillDefaults()
                .grab(true, vertically)
                .hint(50, vertically ? 50 : SWT.DEFAULT)
                .applyTo(control);
        return control;
    }

    /** Shows a control of a grid, or hides it and gives its room to the others. */
    static void include(Control control, boolean shown) {
        GridData cell = (GridData) control.getLayoutData();
        if (cell.exclude == shown) {
            cell.exclude = !shown;
            control.setVisible(shown);
            control.requestLayout();
        }
    }

    /** Sets a colour of a header again. On GTK, a column that is added later does not get the theme's. */
    static void setAgain(Color colour, Consumer<@Nullable Color> setter) {
        setter.accept(null);
        setter.accept(colour);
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

    /** A small square of a cause's colour, for a row of a table. JFace's registry disposes of it. */
    static Image swatch(Palette palette) {
        ImageRegistry registry = JFaceResources.getImageRegistry();
        String key = "org.spanwake.swatch" + palette.colour();
        if (registry.get(key) == null) {
            RGB rgb = colour(palette).getRGB();
            registry.put(key, new Image(Display.getCurrent(), new ImageData(12, 12, 1, new PaletteData(rgb, rgb))));
        }
        return registry.get(key);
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

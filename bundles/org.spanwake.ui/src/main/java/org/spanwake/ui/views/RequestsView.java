package org.spanwake.ui.views;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jface.commands.ActionHandler;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.views.TmfView;
import org.eclipse.ui.IPartListener2;
import org.eclipse.ui.IWorkbenchPartReference;
import org.eclipse.ui.actions.ActionFactory;
import org.eclipse.ui.handlers.IHandlerService;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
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
        getSite()
                .getService(IHandlerService.class)
                .activateHandler(
                        command.getCommandId(), new ActionHandler(Widgets.action(command.getId(), true, body)));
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
}

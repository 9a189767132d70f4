package org.spanwake.ui.views;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.resource.JFaceColors;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Composite;
import org.spanwake.core.providers.LinkedText;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;

/** Shows a {@link LinkedText} that can be copied. A click on a link, or Enter, goes to its span. */
final class TextPane {
    private final RequestsView view;
    private final StyledText text;

    TextPane(RequestsView view, Composite parent) {
        this.view = view;
        text = Widgets.stretched(new StyledText(parent, SWT.READ_ONLY | SWT.WRAP | SWT.V_SCROLL), true);
        text.setMargins(8, 6, 8, 6);
        text.setAlwaysShowScrollBars(false);
        text.addListener(
                SWT.MouseMove,
                event -> text.setCursor(
                        linkAt(text.getOffsetAtPoint(new Point(event.x, event.y))) == Spans.NONE
                                ? null
                                : text.getDisplay().getSystemCursor(SWT.CURSOR_HAND)));
        text.addListener(SWT.MouseUp, event -> {
            // The end of a drag that selects text is no click.
            if (event.button == 1 && text.getSelectionCount() == 0) {
                follow(text.getOffsetAtPoint(new Point(event.x, event.y)));
            }
        });
        text.addListener(SWT.KeyDown, event -> {
            if (event.character == SWT.CR) {
                follow(text.getCaretOffset());
            }
        });
        MenuManager menu = new MenuManager();
        menu.add(Widgets.action("Copy", true, this::copy));
        menu.add(Widgets.action("Select All", true, text::selectAll));
        text.setMenu(menu.createContextMenu(text));
    }

    StyledText text() {
        return text;
    }

    /** Copies the selected text, or all of it if none is selected. */
    private void copy() {
        if (text.getSelectionCount() == 0) {
            text.selectAll();
        }
        text.copy();
    }

    private int linkAt(int offset) {
        StyleRange style = offset >= 0 && offset < text.getCharCount() ? text.getStyleRangeAtOffset(offset) : null;
        return style != null && style.data instanceof Integer span ? span : Spans.NONE;
    }

    private void follow(int offset) {
        int span = linkAt(offset);
        if (span != Spans.NONE) {
            view.updater().with((trace, requests) -> Navigation.reveal(trace, requests, span));
        }
    }

    void show(LinkedText content) {
        StringBuilder all = new StringBuilder();
        List<StyleRange> styles = new ArrayList<>();
        for (LinkedText.Run run : content.runs()) {
            StyleRange style = new StyleRange(all.length(), run.text().length(), null, null);
            switch (run.style()) {
                case PLAIN -> style.fontStyle = SWT.NORMAL;
                case BOLD -> style.fontStyle = SWT.BOLD;
                case ITALIC -> style.fontStyle = SWT.ITALIC;
                case LINK -> {
                    style.underline = true;
                    style.foreground = JFaceColors.getHyperlinkText(text.getDisplay());
                    style.data = run.target();
                }
                case CAUSE -> style.foreground = Widgets.colour(Palette.of(Cause.ALL.get(run.target())));
            }
            all.append(run.text());
            styles.add(style);
        }
        text.setText(all.toString());
        text.setStyleRanges(styles.toArray(StyleRange[]::new));
    }
}

package org.spanwake.ui.views;

import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.eclipse.jface.action.Action;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.layout.GridDataFactory;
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
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.text.Words;

/** Small parts that the views are put together from: actions, cells of a grid, and colours. */
public final class Widgets {
    private Widgets() {}

    /** Prepares text for a label or a dialog, which would take a single ampersand for the mark of a mnemonic. */
    public static String forLabel(String text) {
        return text.lines()
                .map(Words::printable)
                .collect(Collectors.joining("\n"))
                .replace("&", "&&");
    }

    static IAction action(String text, boolean enabled, Runnable body) {
        IAction action = new Action(text) {
            @Override
            public void run() {
                body.run();
            }
        };
        action.setEnabled(enabled);
        return action;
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

package org.spanwake.core.providers;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.tracecompass.tmf.core.model.OutputElementStyle;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.StyleProperties;
import org.spanwake.engine.internal.output.Colours;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;

/** The colours of causes in every view. In the time graphs, bars differ in height as well as in colour. */
public enum Palette {
    CPU(Cause.CPU, 1f),
    CPU_WAIT(Cause.CPU_WAIT, 0.75f),
    THROTTLED(Cause.THROTTLED, 1f),
    LOCK(Cause.LOCK, 1f),
    POOL(Cause.POOL, 1f),
    QUEUE(Cause.QUEUE, 0.75f),
    DEPENDENCY(Cause.DEPENDENCY, 0.75f),
    DISK(Cause.DISK, 0.5f),
    NETWORK(Cause.NETWORK, 0.5f),
    PAUSE(Cause.PAUSE, 1f),
    MEMORY(Cause.MEMORY, 0.75f),
    SLEEP(Cause.SLEEP, 0.5f),
    UNKNOWN(Cause.UNKNOWN, 0.3f),
    BEFORE_SPAN("before the span", "#C9B8E8", 0.75f);

    private static final List<Palette> ALL = List.of(values());

    static final OutputElementStyle ARROW = new OutputElementStyle("ARROW");

    private final String label;
    private final String colour;
    private final float height;
    private final OutputElementStyle style = new OutputElementStyle(name());

    Palette(String label, String colour, float height) {
        this.label = label;
        this.colour = colour;
        this.height = height;
    }

    Palette(Cause cause, float height) {
        this(cause.label(), Colours.of(cause), height);
    }

    public static Palette of(Cause cause) {
        return ALL.get(cause.ordinal());
    }

    String label() {
        return label;
    }

    public String title() {
        return Words.capitalized(label);
    }

    /** The colour as {@code #RRGGBB}. */
    public String colour() {
        return colour;
    }

    /** Whether its bars are tall enough to be the background of a text. */
    boolean fitsText() {
        return height >= 0.75f;
    }

    OutputElementStyle style() {
        return style;
    }

    /** The styles for a time graph and its legend. */
    static OutputStyleModel model(String arrowTitle) {
        Map<String, OutputElementStyle> styles = new LinkedHashMap<>();
        for (Palette entry : ALL) {
            styles.put(
                    entry.name(),
                    new OutputElementStyle(
                            null,
                            Map.of(
                                    StyleProperties.STYLE_NAME,
                                    entry.title(),
                                    StyleProperties.STYLE_GROUP,
                                    "Causes",
                                    StyleProperties.BACKGROUND_COLOR,
                                    entry.colour,
                                    StyleProperties.HEIGHT,
                                    entry.height)));
        }
        styles.put(
                "ARROW",
                new OutputElementStyle(
                        null,
                        Map.of(
                                StyleProperties.STYLE_NAME,
                                arrowTitle,
                                StyleProperties.STYLE_GROUP,
                                "Arrows",
                                StyleProperties.COLOR,
                                "#3F7FE0",
                                StyleProperties.WIDTH,
                                1)));
        return new OutputStyleModel(styles);
    }
}

package org.spanwake.core.providers;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.eclipse.tracecompass.tmf.core.model.OutputElementStyle;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.StyleProperties;
import org.spanwake.engine.internal.export.Colours;
import org.spanwake.engine.internal.graph.State;

/** How states are drawn. Bars differ in height as well as in colour. */
public enum Palette {
    RUNNING("Running", Colours.of(State.RUNNING), 1f),
    INTERRUPT("Interrupt", Colours.of(State.INTERRUPT), 1f),
    PREEMPTED("Preempted", Colours.of(State.PREEMPTED), 0.75f),
    THROTTLED("Throttled", Colours.of(State.THROTTLED), 1f),
    TIMER("Timer", Colours.of(State.TIMER), 0.5f),
    DISK("Disk", Colours.of(State.DISK), 0.5f),
    NETWORK("Network", Colours.of(State.NETWORK), 0.5f),
    UNKNOWN("Unknown", Colours.of(State.UNKNOWN), 0.3f),
    BLOCKED("Blocked by a request", Colours.BLOCKED, 1f);

    private static final List<Palette> ALL = List.of(values());
    static final OutputElementStyle ARROW = new OutputElementStyle("ARROW");

    private final String title;
    private final String colour;
    private final float height;
    private final OutputElementStyle style = new OutputElementStyle(name());

    Palette(String title, String colour, float height) {
        this.title = title;
        this.colour = colour;
        this.height = height;
    }

    public static Palette of(State state) {
        return ALL.get(state.ordinal());
    }

    public String title() {
        return title;
    }

    /** As {@code #RRGGBB}. */
    public String colour() {
        return colour;
    }

    /** How much of some time is drawn in this way. */
    long timeOf(ToLongFunction<State> unblocked, long blocked) {
        return this == BLOCKED ? blocked : unblocked.applyAsLong(State.ALL.get(ordinal()));
    }

    OutputElementStyle style() {
        return style;
    }

    static OutputStyleModel model(String arrowTitle) {
        Map<String, OutputElementStyle> styles = new LinkedHashMap<>();
        for (Palette entry : values()) {
            styles.put(
                    entry.name(),
                    new OutputElementStyle(
                            null,
                            Map.of(
                                    StyleProperties.STYLE_NAME, entry.title,
                                    StyleProperties.STYLE_GROUP, "States",
                                    StyleProperties.BACKGROUND_COLOR, entry.colour,
                                    StyleProperties.HEIGHT, entry.height)));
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

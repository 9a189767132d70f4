package org.spanwake.ui.views;

/** The part of a chart's axis that is in sight, as fractions of the whole axis. Charts that share one zoom together. */
final class ZoomAxis {
    /** One step of the wheel multiplies the width by this, or divides it. */
    private static final double STEP = 1.5;
    /** One step sideways moves by this part of the width. */
    private static final double PAN = 0.15;

    /** The ends of the visible part, from 0 to 1. */
    record Range(double from, double to) {
        static final Range WHOLE = new Range(0, 1);

        double width() {
            return to - from;
        }
    }

    private final double narrowest;
    private final Runnable onChange;
    private Range range = Range.WHOLE;

    ZoomAxis(double narrowest, Runnable onChange) {
        this.narrowest = narrowest;
        this.onChange = onChange;
    }

    Range range() {
        return range;
    }

    boolean isZoomed() {
        return !range.equals(Range.WHOLE);
    }

    /** Zooms in by some steps, or out if they are negative. What is at {@code place} of the plot stays there. */
    void zoom(int steps, double place) {
        double width = Math.max(narrowest, Math.min(1, range.width() / Math.pow(STEP, steps)));
        show(range.from() + place * (range.width() - width), width > 1 - narrowest ? 1 : width);
    }

    void pan(int steps) {
        show(range.from() + steps * PAN * range.width(), range.width());
    }

    void reset() {
        show(0, 1);
    }

    private void show(double from, double width) {
        double start = Math.max(0, Math.min(1 - width, from));
        Range before = range;
        range = new Range(start, start + width);
        if (!range.equals(before)) {
            onChange.run();
        }
    }
}

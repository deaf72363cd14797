package dev.troupe.examples.soak;

import java.time.Duration;

/** A share of the full load, which two idle cores can carry. */
record Intensity(int percent) {
    /** Scales a number of callers. */
    int of(int count) {
        return Math.max(1, count * percent / 100);
    }

    /** Scales the time between two callers. */
    Duration pause(Duration atFullLoad) {
        return atFullLoad.multipliedBy(100).dividedBy(percent);
    }
}

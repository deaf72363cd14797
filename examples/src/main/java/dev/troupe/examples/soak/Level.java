package dev.troupe.examples.soak;

import java.util.ArrayList;
import java.util.List;

/**
 * Readings of something that must level off. The first third of a run is warm-up. Steady growth would put the last
 * third's median two thirds above the middle third's, and more than a third above counts as growth.
 */
final class Level {
    private final String name;
    private final long noise;
    private final List<Long> readings = new ArrayList<>();

    /** A rise of no more than {@code noise} is not growth. */
    Level(String name, long noise) {
        this.name = name;
        this.noise = noise;
    }

    long add(long reading) {
        readings.add(reading);
        return reading;
    }

    boolean grows() {
        return median(2) > median(1) + Math.max(noise, median(1) / 3);
    }

    private long median(int third) {
        List<Long> sorted = readings.subList(third * readings.size() / 3, (third + 1) * readings.size() / 3).stream()
                .sorted()
                .toList();
        return sorted.get(sorted.size() / 2);
    }

    @Override
    public String toString() {
        return name + ": " + median(1) + " in the middle third, " + median(2) + " in the last";
    }
}

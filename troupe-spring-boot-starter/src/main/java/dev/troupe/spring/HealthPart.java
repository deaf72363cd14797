package dev.troupe.spring;

import java.util.function.BiConsumer;

/** What an optional module adds to the health indicator. It names no class of Actuator, which is optional too. */
interface HealthPart {
    /** Gives its details, and returns whether its part works. */
    boolean check(BiConsumer<String, Object> details);
}

package dev.troupe.spring;

import java.util.function.BiConsumer;

/** What an optional module adds to the health indicator. It names no class of Actuator, which is optional too. */
interface HealthPart {
    /** Adds the module's details, and returns whether the module works. */
    boolean check(BiConsumer<String, Object> details);
}

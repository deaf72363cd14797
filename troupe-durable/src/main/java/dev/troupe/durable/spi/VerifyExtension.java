package dev.troupe.durable.spi;

import dev.troupe.durable.recovery.Verifier;
import java.util.List;
import java.util.function.Consumer;

/** What a sibling module adds to the {@link Verifier}'s checks of a type whose records hold encoded values of their own. */
public interface VerifyExtension {
    /** Checks all the events of one entity, which has some. */
    void events(String id, List<Object> events, Consumer<String> problems);

    /** Checks a stored message. */
    void message(Object message, Consumer<String> problems);
}

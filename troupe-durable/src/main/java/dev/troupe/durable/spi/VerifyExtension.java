package dev.troupe.durable.spi;

import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.recovery.Verifier;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What a sibling module adds to the {@link Verifier}'s checks of a type whose records hold encoded values of their own. */
public interface VerifyExtension {
    /** Checks all the events of one entity, which has some. */
    void events(String id, List<Object> events, Consumer<String> problems);

    /** Checks a stored message. */
    void message(Object message, Consumer<String> problems);

    /** Returns the codecs of those values, as far as they are known yet, by names that are the same in every release. */
    Map<String, Codec<Object>> values();

    /** Adds to {@link #values} what this release would use for one entity, which has some events. */
    void discoverValues(String id, List<Object> events);
}

package dev.troupe.durable;

import java.time.Instant;
import java.util.Optional;

/**
 * A stored message or timer that was given up (<a href="{@docRoot}/index.html#D5">D5</a>).
 *
 * @param id names it for {@link DurableEntities#redeliver} and {@link DurableEntities#discard}
 * @param entity the id of the entity that it was for
 * @param message empty if this version of the application cannot decode it
 * @param reason the last crash, or what else was wrong
 * @param traceId its trace; empty if the record is damaged
 * @param at when it was given up
 * @param <T> the messages
 */
public record StoredDeadLetter<T>(
        long id, String entity, Optional<T> message, String reason, String traceId, Instant at) {}

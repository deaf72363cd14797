package dev.troupe.durable.entity;

import dev.troupe.core.spi.mail.BackgroundWork;
import dev.troupe.durable.sql.Changes.Change;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lets a sibling module add to a durable turn. Every {@link dev.troupe.durable.DurableContext} is one. */
public interface TurnExtension {
    /** Stores a change to the module's own tables with the turn, even if the turn deletes its entity. */
    void write(Change change);

    /** Pipes work under a key that no timer and no running pipe has, which spares the store a write. */
    <R extends @Nullable Object> BackgroundWork pipeBesideTimers(
            String key, Callable<R> work, BiFunction<@Nullable R, @Nullable Throwable, Object> toMessage);

    /** Runs an action once the turn is stored. It must not block, throw or run user code. */
    void afterCommit(Runnable action);
}

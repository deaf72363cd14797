package dev.troupe.durable.entity;

import dev.troupe.durable.sql.Changes.Change;

/** Lets a sibling module add to a durable turn. Every {@link dev.troupe.durable.DurableContext} is one. */
public interface Riders {
    /** Stores a change to the module's own tables with the turn, even if the turn deletes its entity. */
    void write(Change change);

    /** Runs an action once the turn is stored. It must not block, throw or run user code. */
    void afterCommit(Runnable action);
}

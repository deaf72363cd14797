package dev.troupe.workflow.step;

import dev.troupe.durable.spi.DurableExtension;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A limit that all nodes share, as an attempt sees it (W7). No method waits for the limit. */
public interface PermitSource {
    /**
     * An attempt's request for a permit.
     *
     * @param ticket names this wait, and the permit that follows it
     * @param key empty if it has none
     */
    record Request(String ticket, String key, String workflow, String run) {}

    /** How a request ended. */
    enum Verdict {
        /** The attempt has a permit, until it calls {@link #release}. */
        GRANTED,
        /** The request has a row in the limit's line, and the run gets an offer at its turn. */
        IN_LINE,
        /** This node is closing, and the limit has not answered. */
        UNANSWERED
    }

    /** Returns the limit's name. */
    String name();

    /** Returns whether the limit is kept in this store. */
    boolean isIn(DurableExtension store);

    /** Returns whether a new request would probably be put {@link Verdict#IN_LINE}, and no earlier one is on its way. */
    boolean isBackedUp();

    /** Asks for a free permit, or for the one that was offered to this ticket. The callback must not block. */
    void request(Request request, Consumer<Verdict> callback);

    /** Says that the holder of a permit is about to begin its work. */
    void started(String ticket);

    /** Runs a step's code as the holder of a permit, so that a nested wait that could never end is refused. */
    <R extends @Nullable Object> R holding(String key, Callable<R> work) throws Exception;

    /** Gives back a ticket's permit, or its place in line. */
    void release(String ticket);

    /** Gives back a permit whose work has not begun, so that it takes nothing from the rate. */
    void releaseUnused(String ticket);
}

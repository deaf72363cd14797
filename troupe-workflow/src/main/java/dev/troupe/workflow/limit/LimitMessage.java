package dev.troupe.workflow.limit;

import dev.troupe.Reply;
import dev.troupe.workflow.step.PermitSource.Request;
import java.util.List;

/**
 * The messages of a limit's entity. They are stored, and nodes of different releases exchange them. A ticket names one wait
 * and the permit that follows it. A key is empty if there is none. Each ask may be repeated with no second effect.
 */
public sealed interface LimitMessage {
    /** Sets the rules, in which 0 means no limit. It is also the entity's only event, and its state. */
    record Rules(int concurrent, int perKey, int rate, long windowMicros) implements LimitMessage {}

    /** A run puts an attempt in line. When its turn comes, the run gets {@code RunMessage.Offer}. */
    record Join(String ticket, String key, String workflow, String run) implements LimitMessage {}

    /**
     * A node reports on its permits, and asks for more. It goes on exchanging until each request has a verdict.
     *
     * @param token from the last answer
     * @param started the permits whose work has begun, so that their share of the rate is free one window from now
     * @param released the permits, and the places in line, that it gives back
     * @param unused the permits that it gives back with no work begun
     * @param last whether the node is closing, so that each request needs its verdict now
     */
    record Exchange(
            long node,
            long token,
            List<String> started,
            List<String> released,
            List<String> unused,
            List<Request> requests,
            boolean last,
            Reply<Verdicts> reply)
            implements LimitMessage {}

    /**
     * The answer to an {@link Exchange}, with the tickets of the requests that have a verdict.
     *
     * @param token for the next exchange
     * @param repeat whether the node must send again the open requests of earlier exchanges
     * @param backedUp whether a new request would probably be put in line
     */
    record Verdicts(List<String> granted, List<String> inLine, long token, boolean repeat, boolean backedUp) {}

    /** A thread on this node waits in line. The answer comes with the permit. */
    record Acquire(String ticket, String key, long node, Reply<Boolean> reply) implements LimitMessage {}

    /** A run takes an attempt out of the line. */
    record Leave(String ticket) implements LimitMessage {}

    /** The entity's timer. */
    record Tick() implements LimitMessage {}

    // ---- The outcomes of piped work, which are never stored.

    /** Rows of the line have been read, up to a position: of one key, or with an empty key, of all. */
    record PageRead(String key, long upTo, List<Waiter> waiters) implements LimitMessage {}

    /** A run has answered an offer, or has failed to. */
    record OfferEnded(String ticket, OfferOutcome outcome) implements LimitMessage {}

    /** How an offer ended. */
    enum OfferOutcome {
        /** The attempt will claim its permit. */
        ACCEPTED,
        /** The attempt waits no longer. */
        DECLINED,
        /** The run could not be asked. */
        FAILED,
        /** The run did not answer in time, so perhaps no node hosts its workflow. */
        TIMED_OUT,
        /** The workflow is not registered yet, or this node is closing. */
        NOT_SENT
    }

    /** A workflow that was out of reach has answered, or has failed to. */
    record Probed(String workflow, boolean answered) implements LimitMessage {}

    /** These nodes hold permits, and have left the store or been declared dead. */
    record NodesGone(List<Long> nodes) implements LimitMessage {}
}

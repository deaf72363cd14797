package dev.troupe.durable.delivery;

import java.util.List;

/** The mailboxes of one type's entities on this node. No method blocks. */
public interface Mailboxes {
    /** As a backlog: the entity is not in memory. */
    int NOT_LIVE = -1;

    /** Queues an envelope beyond the mailbox's bound, and starts the entity if it is not live. */
    void put(String id, EntityEnvelope envelope);

    /** Returns how many envelopes wait for an entity, or {@link #NOT_LIVE}. */
    int backlog(String id);

    /** Returns whether the entity is live, or there is room to start it for stored mail or a timer. */
    boolean mayWake(String id);

    /** Has idle entities leave memory, and returns whether there is room to wake another already. */
    boolean makeRoom();

    /** Returns the ids of the live entities that cannot leave memory now. */
    List<String> busyIds();
}

package dev.troupe.cluster.remote;

import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.spi.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The open asks to durable entities whose senders have gone on without waiting, by sender and entity.
 *
 * <p>A stored tell does not travel in the lane, so it could overtake such an ask (G2). The tell therefore waits until the
 * owner has accepted the ask. From then on the ask must not follow its shard to another node, where the stored tell would
 * run first.
 */
public final class AsyncAsks {
    /** The sender is an actor, or else a thread. */
    private record Route(Object sender, Address entity) {
        static Route of(ThreadContext context, Address entity) {
            Object actor = context.actor();
            return new Route(actor != null ? actor : context.thread(), entity);
        }
    }

    private final Map<Route, List<Ask<?>>> open = new ConcurrentHashMap<>(); // a list changes only inside compute
    private final Set<Ask<?>> followedByTell = ConcurrentHashMap.newKeySet();

    AsyncAsks() {}

    /** Notes an ask that the calling sender is about to send. */
    public void add(Ask<?> ask, Address entity, ThreadContext context) {
        open.compute(Route.of(context, entity), (_, asks) -> {
            List<Ask<?>> all = asks != null ? asks : new ArrayList<>();
            all.add(ask);
            return all;
        });
    }

    /** Notes that the calling sender is about to store a tell, and returns whether it has had asks open to that entity. */
    public boolean beforeTell(Address entity, ThreadContext context) {
        return !open.isEmpty()
                && open.computeIfPresent(Route.of(context, entity), (_, asks) -> {
                            for (int i = asks.size() - 1; i >= 0 && followedByTell.add(asks.get(i)); i--) {
                                // The earlier asks were marked by an earlier tell.
                            }
                            return asks;
                        })
                        != null;
    }

    boolean isFollowedByTell(Envelope ask) {
        return followedByTell.contains(ask);
    }

    void sweep() {
        for (Route route : open.keySet()) {
            open.computeIfPresent(route, (_, asks) -> {
                asks.removeIf(Ask::isDone);
                return asks.isEmpty() ? null : asks;
            });
        }
        followedByTell.removeIf(Ask::isDone);
    }
}

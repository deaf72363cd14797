package dev.troupe.cluster.node;

import dev.troupe.cluster.ClusterEvent;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.View;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.metrics.Meter;
import dev.troupe.core.spi.metrics.MeterEvent;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.durable.spi.Address;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the differences between views into events. Each listener gets them in order, on a thread of its own. */
final class Events {
    private static final Logger log = LoggerFactory.getLogger(Events.class);
    private static final int MAX_QUEUED = 100_000;

    private final MailContext mailContext;
    private final Function<Member, NodeInfo> describe;

    // Guarded by this.
    private final Map<String, long[]> lastOwners = new HashMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private View last = View.EMPTY;

    Events(MailContext mailContext, Function<Member, NodeInfo> describe) {
        this.mailContext = mailContext;
        this.describe = describe;
    }

    /** Adds a listener, which first hears of the present members. Returns what removes it. */
    synchronized Runnable subscribe(Consumer<? super ClusterEvent> action) {
        var listener = new Listener(action);
        listeners.add(listener);
        last.members().values().forEach(member -> listener.add(new ClusterEvent.NodeJoined(describe.apply(member))));
        return () -> {
            synchronized (this) {
                listeners.remove(listener);
                listener.queued.clear();
            }
        };
    }

    @SuppressWarnings("ReferenceEquality") // see View
    synchronized void follow(View view) {
        for (NodeInfo node : onlyIn(last, view)) {
            log.info("Node {} ({}) at {} has left", node.id(), node.name(), node.address());
            publish(new ClusterEvent.NodeLeft(node));
        }
        for (NodeInfo node : onlyIn(view, last)) {
            log.info("Node {} ({}) at {} has joined", node.id(), node.name(), node.address());
            publish(new ClusterEvent.NodeJoined(node));
        }
        view.shards().forEach((type, claims) -> {
            if (claims != last.shards().get(type)) {
                long[] owners = lastOwners.computeIfAbsent(type, _ -> new long[Address.SHARDS]);
                claims.forEach((number, claim) -> followOwner(type, number, owners, claim.owner(), view.self()));
            }
        });
        last = view;
    }

    private List<NodeInfo> onlyIn(View view, View other) {
        return view.members().values().stream()
                .filter(member -> !other.members().containsKey(member.id()))
                .map(describe)
                .toList();
    }

    private void followOwner(String type, int shard, long[] owners, long owner, long self) {
        long from = owners[shard];
        if (owner == View.NOBODY || owner == from) {
            return;
        }
        owners[shard] = owner;
        if (from != View.NOBODY) {
            publish(new ClusterEvent.ShardMoved(type, shard, from, owner));
            if (owner == self) {
                Meter.of(mailContext).report(new MeterEvent.ShardMove(type, shard));
            }
        }
    }

    private void publish(ClusterEvent event) {
        listeners.forEach(listener -> listener.add(event));
    }

    private final class Listener {
        private final Consumer<? super ClusterEvent> action;

        // Guarded by the events.
        private final Queue<ClusterEvent> queued = new ArrayDeque<>();
        private boolean running;
        private boolean behind;

        Listener(Consumer<? super ClusterEvent> action) {
            this.action = action;
        }

        void add(ClusterEvent event) {
            if (queued.size() < MAX_QUEUED) {
                queued.add(event);
            } else if (!behind) {
                behind = true;
                log.error("A listener is {} cluster events behind, and misses further ones", MAX_QUEUED);
            }
            if (!running) {
                mailContext.fork(this::run);
                running = true;
            }
        }

        private void run() {
            while (true) {
                ClusterEvent event;
                synchronized (Events.this) {
                    event = queued.poll();
                    if (event == null) {
                        running = behind = false;
                        return;
                    }
                }
                try (var _ = mailContext.watch(() -> "A listener of cluster events")) {
                    action.accept(event);
                } catch (Throwable e) {
                    RuntimeLoop.runOnce("logging", () -> log.error("A listener failed on {}", event, e));
                }
            }
        }
    }
}

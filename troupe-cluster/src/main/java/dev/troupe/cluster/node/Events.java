package dev.troupe.cluster.node;

import dev.troupe.cluster.ClusterEvent;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.core.mail.MeterEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the differences between views into events. Each listener gets them in order, on a thread of its own. */
public final class Events {
    private static final Logger log = LoggerFactory.getLogger(Events.class);
    private static final int MAX_QUEUED = 100_000;

    private record ShardKey(String type, int number) {}

    private final Exchange exchange;

    // Guarded by this.
    private final Map<ShardKey, Long> lastOwners = new HashMap<>();
    private final List<Listener> listeners = new ArrayList<>();
    private View last = View.EMPTY;

    Events(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Describes a view's members, oldest first. */
    public List<NodeInfo> nodes(View view) {
        return view.members().values().stream()
                .sorted(Comparator.comparingLong(Member::id))
                .map(member -> new NodeInfo(
                        member.id(),
                        member.name(),
                        Addresses.format(member.peer().address()),
                        member.types(),
                        member.leaving(),
                        member.id() == exchange.self() || exchange.isConnected(member.id())))
                .toList();
    }

    /** Adds a listener, which first hears of the present members. Returns what removes it. */
    public synchronized Runnable subscribe(Consumer<? super ClusterEvent> action) {
        var listener = new Listener(action);
        listeners.add(listener);
        nodes(last).forEach(node -> listener.add(new ClusterEvent.NodeJoined(node)));
        return () -> {
            synchronized (this) {
                listeners.remove(listener);
                listener.queued.clear();
            }
        };
    }

    synchronized void follow(View view) {
        for (NodeInfo node : nodes(last)) {
            if (!view.members().containsKey(node.id())) {
                log.info("Node {} ({}) at {} has left", node.id(), node.name(), node.address());
                publish(new ClusterEvent.NodeLeft(node));
            }
        }
        for (NodeInfo node : nodes(view)) {
            if (!last.members().containsKey(node.id())) {
                log.info("Node {} ({}) at {} has joined", node.id(), node.name(), node.address());
                publish(new ClusterEvent.NodeJoined(node));
            }
        }
        view.shards()
                .forEach((type, claims) -> claims.forEach((number, claim) -> {
                    if (claim.owner() != View.NOBODY) {
                        Long from = lastOwners.put(new ShardKey(type, number), claim.owner());
                        if (from != null && from != claim.owner()) {
                            publish(new ClusterEvent.ShardMoved(type, number, from, claim.owner()));
                            if (claim.owner() == view.self()) {
                                exchange.mailContext().meter().report(new MeterEvent.ShardMove(type, number));
                            }
                        }
                    }
                }));
        last = view;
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
                running = true;
                exchange.mailContext().fork(this::run);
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
                try {
                    action.accept(event);
                } catch (Throwable e) {
                    log.error("A listener failed on {}", event, e);
                }
            }
        }
    }
}

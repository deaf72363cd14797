package dev.troupe.cluster.remote;

import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Link;
import dev.troupe.durable.spi.Address;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All of this node's outgoing lanes, which are made on first use. No method blocks. */
public final class Lanes {
    /** For the mail of all lanes that have no route: a 16th of the heap, from 8 to 32 MiB. */
    private static final long MAX_PARKED_BYTES = 2 * Link.SOFT_LIMIT_BYTES;

    private static final String LEFT = "is out of reach, since this node has left the cluster";

    /** A lane to a node that may be too new for the views up to a number. */
    private record NodeLane(Lane lane, long unsureUntil) {}

    private final Exchange exchange;
    private final Map<Integer, Lane> byNumber = new ConcurrentHashMap<>();
    private final Map<Long, NodeLane> byNode = new ConcurrentHashMap<>();
    private final Map<String, AtomicReferenceArray<@Nullable Lane>> byShard = new ConcurrentHashMap<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private final AtomicLong parkedBytes = new AtomicLong();
    private volatile boolean closed;
    private volatile boolean starting = true;
    private volatile long outages;

    Lanes(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Follows a new view, after the links have. */
    public void follow(View before, View view) {
        Incarnations incarnations = exchange.incarnations();
        before.members().keySet().stream()
                .filter(node -> !view.members().containsKey(node))
                .forEach(incarnations::markGone);
        byNode.forEach((node, known) -> {
            if (incarnations.isGone(node)
                    || (view.number() > known.unsureUntil() && !view.members().containsKey(node))) {
                incarnations.markGone(node);
                known.lane().close(new Destination.Node(node).whyHopeless());
                byNode.remove(node);
                byNumber.remove(known.lane().number);
            }
        });
        exchange.sessions()
                .nodes()
                .forEach(this::to); // so that an actor's first message is not overtaken by news of its stop
        reroute();
    }

    /** Has every lane look again at where its mail should go. */
    public void reroute() {
        byNumber.values().forEach(Lane::reroute);
    }

    /** Returns a condition that holds once the mail sent so far, in the chosen formats, is accepted or given up. */
    public BooleanSupplier whenSettled(Predicate<Format> chosen) {
        var open = new ArrayDeque<EncodedEnvelope>();
        byNumber.values().forEach(lane -> lane.collect(mail -> chosen.test(mail.to.format()), open));
        return EncodedEnvelope.whenSettled(open);
    }

    /** Ends the time in which steps and piped work wait for a type to get its first host. */
    public void started() {
        starting = false;
    }

    /** Notes that the database is out of reach, so that no owner can be finding mail whose wake-up was lost. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // only the upkeep thread calls it
    public void outage() {
        outages++;
    }

    boolean isStarting() {
        return starting;
    }

    long outages() {
        return outages;
    }

    Lane to(String type, int shard) {
        var ofType = byShard.get(type);
        if (ofType == null) {
            ofType = byShard.computeIfAbsent(type, _ -> new AtomicReferenceArray<>(Address.SHARDS));
        }
        Lane lane = ofType.get(shard);
        if (lane == null) {
            synchronized (ofType) {
                lane = ofType.get(shard);
                if (lane == null) {
                    lane = newLane(new Destination.Shard(type, shard));
                    ofType.set(shard, lane);
                }
            }
        }
        return lane;
    }

    Lane to(long node) {
        NodeLane known = byNode.get(node);
        if (known != null) {
            return known.lane();
        }
        var destination = new Destination.Node(node);
        if (exchange.incarnations().isGone(node)) {
            var nowhere = new Lane(exchange, 0, destination);
            nowhere.close(destination.whyHopeless());
            return nowhere;
        }
        return byNode.computeIfAbsent(
                        node,
                        _ -> new NodeLane(newLane(destination), exchange.views().begun()))
                .lane();
    }

    private Lane newLane(Destination destination) {
        var lane = new Lane(exchange, numbers.incrementAndGet(), destination);
        byNumber.put(lane.number, lane);
        if (closed) {
            lane.close(LEFT);
        }
        return lane;
    }

    @Nullable
    Lane find(int number) {
        return byNumber.get(number);
    }

    boolean canPark() {
        return parkedBytes.get() < MAX_PARKED_BYTES;
    }

    void countParked(int bytes) {
        parkedBytes.addAndGet(bytes);
    }

    void sweep() {
        if (parkedBytes.get() > 0) {
            byNumber.values().forEach(Lane::dropUnwanted);
        }
    }

    void lost(PeerSession session, String why) {
        byNumber.values().forEach(lane -> lane.lost(session, why));
    }

    void close() {
        closed = true;
        byNumber.values().forEach(lane -> lane.close(LEFT));
    }
}

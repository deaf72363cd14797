package dev.troupe.cluster.remote;

import dev.troupe.Topic;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.mail.LogLimit;
import dev.troupe.core.mail.MailContext;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.core.mail.Wait;
import dev.troupe.durable.commit.Completion;
import dev.troupe.durable.store.Address;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's mail to and from the others: its lanes, its sessions, and what it has made known. Only one method blocks, and says so. */
public final class Exchange {
    private static final Logger log = LoggerFactory.getLogger(Exchange.class);
    private static final long MAX_PARKED_BYTES = 32L << 20; // over all lanes that have no route
    private static final String LEFT = "is out of reach, since this node has left the cluster";

    /** The shards that this node runs. */
    public interface Doors {
        /** Returns a shard's door, or null if it is not here. */
        @Nullable
        LaneEndpoint door(String type, int shard);
    }

    /** A lane to a node that may be too new for the views up to a number. */
    private record NodeLane(Lane lane, long unsureUntil) {}

    private final MailContext mailContext;
    private final ViewSource views;
    private final Doors doors;
    private final LogLimit logLimit;
    private final Exports exports;
    private final OpenAsks asks = new OpenAsks();
    private final Pids pids;
    private final Map<Long, PeerSession> sessions = new ConcurrentHashMap<>();
    private final Map<Integer, Lane> lanes = new ConcurrentHashMap<>();
    private final Map<Long, NodeLane> nodeLanes = new ConcurrentHashMap<>();
    private final Map<String, AtomicReferenceArray<@Nullable Lane>> shardLanes = new ConcurrentHashMap<>();
    private final AtomicInteger laneNumbers = new AtomicInteger();
    private final AtomicLong parkedBytes = new AtomicLong();
    private final Set<Long> selves = ConcurrentHashMap.newKeySet();
    private final Set<Long> gone = ConcurrentHashMap.newKeySet();
    private volatile long self;
    private volatile boolean closed;

    /** Creates the exchange of a node that has no peers yet. */
    public Exchange(MailContext mailContext, ViewSource views, Doors doors) {
        this.mailContext = mailContext;
        this.views = views;
        this.doors = doors;
        this.exports = new Exports(this, mailContext);
        this.pids = new Pids(this, exports);
        this.logLimit = new LogLimit(log, "refusals", mailContext.scheduler().timeouts());
    }

    /** Returns the system's post. */
    public MailContext mailContext() {
        return mailContext;
    }

    /** Returns the codec of addresses. */
    public Pids pids() {
        return pids;
    }

    /** Returns the topic that has this name on every node. */
    public <T> Topic<T> topic(String name, Class<T> messages) {
        return exports.topic(name, messages);
    }

    /** Returns the incarnation under which addresses leave this node. */
    public long self() {
        return self;
    }

    /** Sets the incarnation. */
    public void become(long incarnation) {
        selves.add(incarnation);
        self = incarnation;
    }

    // ---- Peers

    /** Returns the receiver for a new link. */
    public Link.Receiver sessionOver(Link link) {
        var session = new PeerSession(this, link);
        sessions.put(link.peer().id(), session);
        return session;
    }

    /** Returns whether a connection to a node is up. */
    public boolean isConnected(long node) {
        PeerSession session = sessions.get(node);
        return session != null && session.link().isConnected();
    }

    /** Has every other node read the tables now. */
    public void announceChange() {
        sessions.values().stream()
                .map(PeerSession::link)
                .filter(Link::isConnected)
                .forEach(link -> link.send(new Packet.Changed()));
    }

    @Nullable
    PeerSession session(long node) {
        return sessions.get(node);
    }

    List<Long> peers() {
        return List.copyOf(sessions.keySet());
    }

    boolean isSelf(long node) {
        return selves.contains(node);
    }

    boolean isGone(long node) {
        return gone.contains(node);
    }

    void lost(PeerSession session) {
        String why = "The link to " + session.link().peer() + " ended";
        sessions.remove(session.link().peer().id(), session);
        lanes.values().forEach(lane -> lane.lost(session, why));
        asks.lose(session, why);
    }

    // ---- Lanes

    Lane laneTo(String type, int shard) {
        var ofType = shardLanes.get(type);
        if (ofType == null) {
            ofType = shardLanes.computeIfAbsent(type, _ -> new AtomicReferenceArray<>(Address.SHARDS));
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

    Lane laneTo(long node) {
        NodeLane known = nodeLanes.get(node);
        if (known != null) {
            return known.lane();
        }
        var destination = new Destination.Node(node);
        if (isGone(node)) {
            var nowhere = new Lane(this, 0, destination);
            nowhere.close(destination.whyHopeless());
            return nowhere;
        }
        return nodeLanes
                .computeIfAbsent(node, _ -> new NodeLane(newLane(destination), views.begun()))
                .lane();
    }

    private Lane newLane(Destination destination) {
        var lane = new Lane(this, laneNumbers.incrementAndGet(), destination);
        lanes.put(lane.number, lane);
        if (closed) {
            lane.close(LEFT);
        }
        return lane;
    }

    @Nullable
    Lane lane(int number) {
        return lanes.get(number);
    }

    /** Follows a new view, after the links have. */
    public void follow(View before, View view) {
        before.members().keySet().stream()
                .filter(node -> !view.members().containsKey(node))
                .forEach(gone::add);
        nodeLanes.forEach((node, known) -> {
            if (isGone(node)
                    || (view.number() > known.unsureUntil() && !view.members().containsKey(node))) {
                gone.add(node);
                known.lane().close(new Destination.Node(node).whyHopeless());
                nodeLanes.remove(node);
                lanes.remove(known.lane().number);
            }
        });
        sessions.keySet()
                .forEach(this::laneTo); // so that an actor's first message is not overtaken by news of its stop
        reroute();
    }

    /** Has every lane look again at where its mail should go. */
    public void reroute() {
        lanes.values().forEach(Lane::reroute);
    }

    /** Returns a condition that holds once the mail sent so far, in the chosen formats, is accepted or given up. */
    public BooleanSupplier mark(Predicate<Format> chosen) {
        var marks = lanes.values().stream()
                .flatMap(lane -> lane.mark(parcel -> chosen.test(parcel.to.format())).stream())
                .toList();
        return () -> marks.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    /** Blocks until an entity's owner has accepted the open asks that the calling sender has sent it, or returns false. */
    public boolean awaitOwnAsks(Address entity, ThreadContext context) {
        Object sender = EncodedEnvelope.senderIn(context);
        return laneTo(entity.type(), entity.shard())
                .mark(parcel -> parcel.isOpenAsk(sender, entity.id()))
                .map(accepted -> Completion.poll(mailContext, "an earlier ask to arrive", Lane.STALL_NANOS, accepted)
                        == Wait.Outcome.OVER)
                .orElse(true);
    }

    boolean canPark() {
        return parkedBytes.get() < MAX_PARKED_BYTES;
    }

    void parked(int bytes) {
        parkedBytes.addAndGet(bytes);
    }

    // ---- Doors

    @Nullable
    LaneEndpoint door(Destination destination) {
        return destination instanceof Destination.Shard(String type, int number) ? doors.door(type, number) : null;
    }

    @Nullable
    LaneEndpoint door(Packet.Open request) {
        return request.type().isEmpty() ? exports : doors.door(request.type(), request.shard());
    }

    /** Tells the other nodes of the doors that have closed. */
    public void refuseClosed() {
        sessions.values().forEach(session -> session.inlets().refuseClosed());
    }

    // ---- Upkeep and the end

    /** Forgets the asks that have timed out. Call it a few times a second. */
    public void sweep() {
        asks.sweep();
    }

    /** Takes no more mail for this node's actors and topics. */
    public void refuseAll() {
        exports.close();
        refuseClosed();
    }

    /** Returns whether a node that is in reach waits for an answer from this one. */
    public boolean owesAnswers() {
        return sessions.values().stream().anyMatch(it -> it.link().isConnected() && it.isOwedAnAnswer());
    }

    /** Returns whether every node that is in reach has processed all that this one has sent it. */
    public boolean isFlushed() {
        return sessions.values().stream()
                .map(PeerSession::link)
                .allMatch(it -> !it.isConnected() || it.queuedBytes() == 0);
    }

    /** Gives up all mail, now and later. Call it after the links have closed. */
    public void close() {
        closed = true;
        lanes.values().forEach(lane -> lane.close(LEFT));
        asks.lose(null, "This node left the cluster");
        logLimit.endPeriod();
    }

    /** Returns the source of views. */
    public ViewSource views() {
        return views;
    }

    OpenAsks asks() {
        return asks;
    }

    long nanoTime() {
        return mailContext.scheduler().timeouts().nanoTime();
    }

    void warn(String text) {
        if (logLimit.allows()) {
            log.warn("{}", text);
        }
    }
}

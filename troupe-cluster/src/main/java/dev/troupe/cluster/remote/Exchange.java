package dev.troupe.cluster.remote;

import dev.troupe.cluster.member.ViewSource;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Topics;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's mail to and from the others. It only holds the parts, through which they reach each other. */
public final class Exchange {
    private static final Logger log = LoggerFactory.getLogger(Exchange.class);

    /** The shards that this node runs. */
    public interface Shards {
        /** Returns a shard's endpoint, or null if the shard is not here. */
        @Nullable
        LaneEndpoint endpoint(String type, int shard);
    }

    private final MailContext mailContext;
    private final ViewSource views;
    private final Shards shards;
    private final LogLimit logLimit;
    private final Incarnations incarnations = new Incarnations();
    private final OpenAsks asks = new OpenAsks();
    private final AsyncAsks asyncAsks = new AsyncAsks();
    private final PeerSessions sessions = new PeerSessions(this);
    private final Lanes lanes = new Lanes(this);
    private final SharedTopics topics;
    private final Exports exports;
    private final Pids pids;

    /** Creates the exchange of a node that has no peers yet. */
    public Exchange(MailContext mailContext, Topics topicNames, ViewSource views, Shards shards) {
        this.mailContext = mailContext;
        this.views = views;
        this.shards = shards;
        this.topics = new SharedTopics(this, topicNames);
        this.exports = new Exports(topics);
        this.pids = new Pids(this, exports);
        this.logLimit = new LogLimit(log, "refusals", mailContext.scheduler().timeouts());
    }

    /** Returns what the system's mail shares. */
    public MailContext mailContext() {
        return mailContext;
    }

    /** Returns the source of views. */
    public ViewSource views() {
        return views;
    }

    /** Returns which incarnations are this node's, and which are gone. */
    public Incarnations incarnations() {
        return incarnations;
    }

    /** Returns the sessions with the other nodes. */
    public PeerSessions sessions() {
        return sessions;
    }

    /** Returns the outgoing lanes. */
    public Lanes lanes() {
        return lanes;
    }

    /** Returns the open asks to durable entities whose senders have not waited for them. */
    public AsyncAsks asyncAsks() {
        return asyncAsks;
    }

    /** Returns the topics. */
    public SharedTopics topics() {
        return topics;
    }

    /** Returns the codec of addresses. */
    public Pids pids() {
        return pids;
    }

    /** Returns the time of timeouts. */
    public long nanoTime() {
        return mailContext.scheduler().timeouts().nanoTime();
    }

    /** Drops the work that nobody waits for any longer. Call it a few times a second. */
    public void sweep() {
        asks.sweep();
        asyncAsks.sweep();
        lanes.sweep();
        sessions.sweep();
    }

    /** Takes no more mail for this node's actors and topics. */
    public void refuseAll() {
        exports.close();
        sessions.refuseClosed();
    }

    /** Gives up all mail, now and later. Call it after the links have closed. */
    public void close() {
        lanes.close();
        asks.lose(null, "This node left the cluster");
        topics.close();
        logLimit.endPeriod();
    }

    OpenAsks asks() {
        return asks;
    }

    /** Returns where a lane ends, if that is on this node. */
    @Nullable
    LaneEndpoint endpoint(Destination destination) {
        return destination instanceof Destination.Shard(String type, int number) ? shards.endpoint(type, number) : null;
    }

    /** Returns where another node's lane ends, if that is on this node. */
    @Nullable
    LaneEndpoint endpoint(Packet.Open request) {
        return request.type().isEmpty() ? exports : shards.endpoint(request.type(), request.shard());
    }

    void warn(String text) {
        if (logLimit.allows()) {
            log.warn("{}", text);
        }
    }
}

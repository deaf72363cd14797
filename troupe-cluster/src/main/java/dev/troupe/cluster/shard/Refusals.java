package dev.troupe.cluster.shard;

import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.member.ViewSource;
import dev.troupe.core.spi.ExceptionDescription;
import dev.troupe.core.spi.log.LogLimit;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.thread.Clock;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shards of one type in which this process has met data that a newer release wrote (C5). Its code never changes, so a
 * refusal lasts as long as it does. Thread-safe.
 */
public final class Refusals {
    private static final Logger log = LoggerFactory.getLogger(Refusals.class);

    /** The first data in a shard that could not be read. */
    public record Refusal(String entity, String reason) {}

    private final String type;
    private final ViewSource views;
    private final LogLimit logLimit;
    private final Map<Integer, Refusal> byShard = new ConcurrentHashMap<>();

    Refusals(String type, ViewSource views, Clock clock) {
        this.type = type;
        this.views = views;
        this.logLimit = new LogLimit(log, "refused shards", clock);
    }

    /** Returns why a shard was refused, if it was. */
    public Optional<Refusal> of(int shard) {
        return Optional.ofNullable(byShard.get(shard));
    }

    /** Returns the numbers of the refused shards. */
    public BitSet shards() {
        var shards = new BitSet();
        byShard.keySet().forEach(shards::set);
        return shards;
    }

    boolean any() {
        return !byShard.isEmpty();
    }

    void add(int shard, String id, Throwable cause) {
        if (!byShard.containsKey(shard)) {
            var refusal = new Refusal(id, ExceptionDescription.of(cause).text());
            if (byShard.putIfAbsent(shard, refusal) == null && logLimit.allows()) {
                log.info(
                        "Shard {} of {} goes to a host with a newer release, if there is one, for the sake of {}: {}",
                        shard,
                        type,
                        Paths.quote(id),
                        refusal.reason());
            }
        }
        views.refresh();
    }

    /** Returns whether a view shows this node's refusal of a shard. */
    boolean isPublished(View view, int shard) {
        Member self = view.members().get(view.self());
        return self != null && self.offer().refuses(type, shard);
    }

    /**
     * Returns whether every host has refused a shard and it is this node's to keep. That is unsure while the view lags
     * behind an announcement, which may be that of a newer host.
     */
    boolean isLeftWith(int shard) {
        if (!views.showsExpectedChanges()) {
            return false;
        }
        View view = views.current();
        return isPublished(view, shard) && RendezvousHashing.chooseMember(type, shard, view.hosts(type)) == view.self();
    }
}

package dev.troupe.cluster.node;

import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.member.LocalLease;
import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Addresses;
import dev.troupe.cluster.remote.Exchange;
import dev.troupe.cluster.shard.HostedTypes;
import dev.troupe.cluster.shard.Refusals;
import dev.troupe.cluster.shard.RendezvousHashing;
import dev.troupe.cluster.spi.ClusterStatus;
import dev.troupe.durable.spi.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Describes the latest view. */
record NodeStatus(LatestView views, LocalLease lease, Exchange exchange, HostedTypes hosted) implements ClusterStatus {
    @Override
    public long id() {
        return exchange.incarnations().self();
    }

    @Override
    public boolean holdsLease() {
        return lease.isHeldBy(id());
    }

    @Override
    public Duration age() {
        return views.age();
    }

    @Override
    public List<NodeInfo> nodes() {
        return views.current().members().values().stream().map(this::describe).toList();
    }

    NodeInfo describe(Member member) {
        return new NodeInfo(
                member.id(),
                member.name(),
                Addresses.format(member.peer().address()),
                member.offer().types(),
                member.offer().leaving(),
                member.id() == id() || exchange.sessions().isConnected(member.id()));
    }

    @Override
    public Map<Long, LeaseStatus> leases() {
        var leases = new TreeMap<Long, LeaseStatus>();
        views.current()
                .heartbeats()
                .forEach((node, heartbeat) -> leases.put(
                        node,
                        new LeaseStatus(
                                Duration.ofMillis(heartbeat.leaseMillis()),
                                Duration.ofMillis(heartbeat.leftMillis()))));
        return leases;
    }

    @Override
    public List<String> types() {
        View view = views.current();
        var types = new TreeSet<>(view.shards().keySet());
        view.members().values().forEach(member -> types.addAll(member.offer().types()));
        return List.copyOf(types);
    }

    @Override
    public Map<Integer, Long> owners(String type) {
        var owners = new TreeMap<Integer, Long>();
        views.current().shards().getOrDefault(type, Map.of()).forEach((shard, claim) -> {
            if (claim.owner() != View.NOBODY) {
                owners.put(shard, claim.owner());
            }
        });
        return Collections.unmodifiableMap(owners);
    }

    @Override
    public boolean isBalanced() {
        View view = views.current();
        return types().stream().allMatch(type -> {
            List<Member> hosts = view.hosts(type);
            return IntStream.range(0, Address.SHARDS)
                    .allMatch(shard ->
                            view.claim(type, shard).owner() == RendezvousHashing.chooseMember(type, shard, hosts));
        });
    }

    @Override
    public List<RefusedShard> refusedShards() {
        View view = views.current();
        var refused = new ArrayList<RefusedShard>();
        for (Member member : view.members().values()) {
            member.offer()
                    .refused()
                    .forEach((type, shards) ->
                            shards.stream().forEach(shard -> refused.add(describe(view, member, type, shard))));
        }
        refused.sort(Comparator.comparing(RefusedShard::type).thenComparingInt(RefusedShard::shard));
        return refused;
    }

    private RefusedShard describe(View view, Member member, String type, int shard) {
        Optional<Refusals.Refusal> own = hosted.find(type)
                .filter(_ -> member.id() == view.self())
                .flatMap(shards -> shards.refusals().of(shard));
        return new RefusedShard(
                type,
                shard,
                member.id(),
                view.claim(type, shard).owner() == member.id(),
                own.map(Refusals.Refusal::entity).orElse(null),
                own.map(Refusals.Refusal::reason).orElse(null));
    }
}

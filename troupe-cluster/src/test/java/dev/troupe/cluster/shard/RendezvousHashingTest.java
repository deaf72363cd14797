package dev.troupe.cluster.shard;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.cluster.member.Member;
import dev.troupe.cluster.member.Offer;
import dev.troupe.cluster.member.View;
import dev.troupe.cluster.net.Peer;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RendezvousHashingTest {
    @Test
    void shardsSpreadEvenlyOverAnyThreeIncarnations() {
        for (long first = 1; first < 200; first++) {
            var hosts = List.of(first, first + 1, first + 2);
            var counts = IntStream.range(0, 256)
                    .mapToObj(shard -> RendezvousHashing.choose("account", shard, hosts))
                    .collect(groupingBy(host -> host, counting()));
            assertThat(counts)
                    .hasSize(3)
                    .allSatisfy((_, count) -> assertThat(count).isBetween(55L, 115L));
        }
    }

    /** C5. Nobody can read something in each of the first 100 shards, and only node 2 can read the next ten. */
    @Test
    void aShardThatEveryHostRefusesGoesToTheNewerRelease() {
        List<Member> hosts = List.of(refusing(1, 110), refusing(2, 100), refusing(3, 110));

        assertThat(IntStream.range(0, 110).mapToLong(shard -> RendezvousHashing.chooseMember("account", shard, hosts)))
                .containsOnly(2L);
    }

    private static Member refusing(long node, int shards) {
        var refused = new BitSet();
        refused.set(0, shards);
        return new Member(
                new Peer(node, InetSocketAddress.createUnresolved("node", 1), ByteBuffer.allocate(0)),
                "node-" + node,
                new Offer(Set.of("account"), Map.of("account", refused), false));
    }

    @Test
    void aJoinMovesShardsOnlyToTheNewNodeWhateverTheOrderOfHosts() {
        for (int shard = 0; shard < 256; shard++) {
            long before = RendezvousHashing.choose("account", shard, List.of(1L, 2L, 3L));
            assertThat(RendezvousHashing.choose("account", shard, List.of(4L, 3L, 2L, 1L)))
                    .isIn(before, 4L);
        }
    }

    @Test
    void aTypeWithNoHostHasNoOwner() {
        assertThat(RendezvousHashing.choose("account", 7, List.of())).isEqualTo(View.NOBODY);
    }
}

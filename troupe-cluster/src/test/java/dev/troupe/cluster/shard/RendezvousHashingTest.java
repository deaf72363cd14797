package dev.troupe.cluster.shard;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.cluster.member.View;
import java.util.List;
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

package dev.troupe.durable.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.spi.Address;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnmovedSendsTest {
    private static final int MANY = 300_000;

    private final UnmovedSends unmoved = new UnmovedSends();

    private static Address entity(int number) {
        return new Address("account", "a" + number);
    }

    @Test
    void aHugeTransactionHoldsUpItsOwnReceiversAndNoOthers() {
        IntStream.range(0, MANY).forEach(n -> unmoved.add(1, unmoved.nextId(), entity(n)));
        unmoved.add(2, unmoved.nextId(), entity(MANY - 1));
        unmoved.add(3, unmoved.nextId(), entity(-1));

        assertThat(IntStream.range(0, MANY).allMatch(n -> unmoved.mayInclude(entity(n))))
                .isTrue();
        assertThat(IntStream.range(MANY, 2 * MANY).filter(n -> unmoved.mayInclude(entity(n))))
                .isEmpty();

        var ended = new ArrayList<UnmovedSends.Sends>();
        unmoved.takeEnded(_ -> true, ended);
        ended.sort(Comparator.comparingLong(sends -> sends.transaction));
        assertThat(ended).map(ended.getFirst()::overlaps).containsExactly(true, true, false);
        assertThat(ended).map(sends -> sends.overlaps(ended.getFirst())).containsExactly(true, true, false);

        ended.forEach(unmoved::done);
        assertThat(unmoved.isEmpty()).isTrue();
        assertThat(unmoved.mayInclude(entity(MANY - 1))).isFalse();
    }
}

package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class UntimedWaitTest {
    @Test
    void g4_aThreadThatOverflowedWhileListingItselfIsListedAtItsNextWait() {
        var untimedWait = new UntimedWait();
        var listed = new ArrayList<UntimedWait>();
        assertThatThrownBy(() -> untimedWait.parkUntimed(
                        _ -> {
                            throw new StackOverflowError();
                        },
                        () -> true))
                .isInstanceOf(StackOverflowError.class);

        untimedWait.parkUntimed(listed::add, () -> true);

        assertThat(listed).containsExactly(untimedWait);
    }
}

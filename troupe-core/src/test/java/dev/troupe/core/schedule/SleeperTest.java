package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class SleeperTest {
    @Test
    void g4_aThreadThatOverflowedWhileListingItselfIsListedAtItsNextWait() {
        var sleeper = new Sleeper();
        var listed = new ArrayList<Sleeper>();
        assertThatThrownBy(() -> sleeper.doze(
                        _ -> {
                            throw new StackOverflowError();
                        },
                        () -> true))
                .isInstanceOf(StackOverflowError.class);

        sleeper.doze(listed::add, () -> true);

        assertThat(listed).containsExactly(sleeper);
    }
}

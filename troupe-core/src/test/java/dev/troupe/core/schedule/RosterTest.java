package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RosterTest {
    private static final int THINGS = 100_000;
    private static final int ONE_STAYS_IN = 97;

    @ParameterizedTest
    @ValueSource(ints = {1, 16})
    void itListsExactlyWhatHasNotBeenErased(int stripes) {
        var roster = new Roster<Integer>(new Stripes(stripes));

        IntStream.range(0, THINGS).parallel().forEach(number -> {
            Roster<Integer>.Line line = roster.newLine();
            line.write(number);
            if (number % ONE_STAYS_IN != 0) {
                line.erase();
                line.erase();
            }
        });

        assertThat(roster.list().stream().sorted().toList())
                .isEqualTo(IntStream.iterate(0, number -> number < THINGS, number -> number + ONE_STAYS_IN)
                        .boxed()
                        .toList());
    }
}

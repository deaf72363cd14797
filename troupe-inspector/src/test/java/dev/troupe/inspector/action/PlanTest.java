package dev.troupe.inspector.action;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanTest {
    private static Plan plan(Predicate<Integer> wanted) {
        return Plan.<Integer>ofAll(
                last -> IntStream.range(last == null ? 0 : last + 1, 12_005)
                        .limit(Plan.PAGE)
                        .boxed()
                        .toList(),
                wanted,
                Object::toString,
                _ -> true);
    }

    @Test
    void onlyWantedItemsCountTowardsTheLimit() {
        assertThat(plan(n -> n >= 12_000)).returns(5, Plan::items).returns(false, Plan::more);
        assertThat(plan(_ -> true)).returns(10_000, Plan::items).returns(true, Plan::more);
    }
}

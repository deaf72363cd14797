package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.durable.Twins.Twin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Readers of state actors, whose one journal row is replaced while they read. */
class StateReadersTest extends OnBothStores {
    private final Map<String, Twin> model = new ConcurrentHashMap<>();
    private final List<String> steppedBack = new CopyOnWriteArrayList<>();

    /** D13. Large states are read after the small ones of their page, and so are replaced in between. */
    @Test
    void aProjectionNeverStepsBackAndEndsWithTheStatesThatAreLeft() {
        long seed = System.nanoTime();
        System.out.println("seed " + seed);
        var random = new Random(seed);
        DurableEntities<Twins.Msg> twins = durable.entities(Twins.PLAIN);
        Projection projection = durable.projectOnDisk("latest", Twins.PLAIN, Twin.class, new Projector<>() {
            @Override
            public void handle(Projected<Twin> state) {
                Twin before = model.put(state.id(), state.event());
                if (before != null && before.updates() > state.event().updates()) {
                    steppedBack.add(state.id());
                }
            }

            @Override
            public void deleted(String id) {
                model.remove(id);
            }
        });
        for (int i = 0; i < 400; i++) {
            String status = random.nextInt(20) == 0 ? "gone" : i + "x".repeat(random.nextInt(8) / 7 * 300_000);
            twins.get("t" + random.nextInt(10)).tell(new Twins.Update(status));
        }
        Map<String, Twin> left = new HashMap<>();
        numbers(10).forEach(n -> left.put("t" + n, Twins.get(twins, "t" + n)));
        left.values().removeIf(twin -> twin.updates() == 0);

        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(steppedBack).isEmpty();
        assertThat(model.equals(left)).isTrue();

        left.keySet().forEach(twins::delete);
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(model).isEmpty();
        eventually(() -> assertThat(store.rows("departed") + store.rows("feed")).isZero());
    }

    @Test
    void aFollowerAndTheHistoryAlwaysFindAStateAndTheFollowerReachesTheLast() {
        DurableEntities<Twins.Msg> twins = durable.entities(Twins.PLAIN);
        Twins.update(twins, "a", "first");
        Follower<Recorded<Twin>> follower = twins.follow("a", Twin.class, 0);
        var followed = CompletableFuture.supplyAsync(
                () -> follower.stream()
                        .takeWhile(next -> !next.event().status().equals("last"))
                        .map(Recorded::seq)
                        .toList(),
                Thread.ofVirtual()::start);

        for (String status : numbers(100)) {
            twins.get("a").tell(new Twins.Update(status));
            assertThat(twins.history("a", Twin.class, 0, 10)).hasSize(1);
        }
        Twins.update(twins, "a", "last");

        assertThat(followed)
                .succeedsWithin(LONG)
                .satisfies(seqs -> assertThat(seqs).isSorted().doesNotHaveDuplicates());
    }
}

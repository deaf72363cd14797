package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.troupe.AskException;
import dev.troupe.durable.records.StoredName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A state actor keeps only its latest state, and otherwise behaves as an event-sourced one. */
class StateActorTest extends OnBothStores {
    private DurableEntities<Twins.Msg> twins() {
        return durable.entities(Twins.PLAIN);
    }

    @Test
    void manyUpdatesLeaveOneRowForEachEntity() {
        twins().tellAll(IntStream.range(0, 3000)
                .mapToObj(i -> Map.entry("t" + i % 3, new Twins.Update("s" + i)))
                .toList());
        assertThat(Twins.get(twins(), "t2")).isEqualTo(new Twins.Twin("s2999", 1000));
        eventually(() -> assertThat(store.rows("mail")).isZero());
        reopen();

        assertThat(Twins.get(twins(), "t0")).isEqualTo(new Twins.Twin("s2997", 1000));
        assertThat(store.rows("journal")).isEqualTo(3);
        assertThat(store.rows("snapshot")).isZero();
        assertThat(twins().history("t0", Twins.Twin.class, 0, 10))
                .singleElement()
                .returns(1000L, Recorded::seq);
        assertThat(Durable.verify(store.store(), Twins.PLAIN)).isEmpty();
    }

    @Test
    void theFeedOfReplacedStatesIsPruned() {
        for (int i = 0; i < 300; i++) {
            Twins.update(twins(), "a", "s" + i);
        }

        eventually(() -> assertThat(store.rows("feed")).isLessThan(100));
    }

    @Test
    void d1_d4_aCrashStoresNothingAndIdsAndTimersWork() {
        twins().get("a").withId("once").tell(new Twins.Update("on"));
        twins().get("a").withId("once").tell(new Twins.Update("on"));
        Twins.update(twins(), "a", "crash");
        assertThat(Twins.get(twins(), "a")).isEqualTo(new Twins.Twin("on", 1));

        twins().get("a").tell(new Twins.Later("late"));
        eventually(() -> assertThat(Twins.get(twins(), "a")).isEqualTo(new Twins.Twin("late", 2)));
    }

    @Test
    void aProjectionGetsTheLatestStateAndTheDeletion() {
        Twins.update(twins(), "a", "first");
        Twins.update(twins(), "a", "second");
        Twins.update(twins(), "b", "only");
        var seen = new ConcurrentHashMap<String, String>();
        Projection projection = durable.projectOnDisk("seen", Twins.PLAIN, Twins.Twin.class, new Projector<>() {
            @Override
            public void handle(Projected<Twins.Twin> state) {
                seen.put(state.id(), state.event().status());
            }

            @Override
            public void deleted(String id) {
                seen.remove(id);
            }
        });
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).isEqualTo(Map.of("a", "second", "b", "only"));

        Twins.update(twins(), "a", "third");
        Twins.update(twins(), "b", "gone");
        assertThat(projection.awaitCaughtUp(LONG)).isTrue();
        assertThat(seen).isEqualTo(Map.of("a", "third"));
    }

    @StoredName("Twin")
    record Grown(String status, long updates, int battery) {}

    @StoredName("Twin")
    record Broken(long status) {}

    private <S> DurableEntities<Twins.Msg> release(Class<S> state, S initial, List<S> loaded) {
        reopen();
        return durable.entities(EntityType.ofState(
                "twin", Twins.Msg.class, state, () -> new StateActor<Twins.Msg, S>() {
                    @Override
                    public S initial() {
                        return initial;
                    }

                    @Override
                    public void receive(StateContext<Twins.Msg, S> ctx, Twins.Msg message) {
                        loaded.add(ctx.state());
                        ((Twins.Get) message).reply().send(new Twins.Twin("", 0));
                    }
                }));
    }

    @Test
    void d6_theStateFollowsTheRulesForChangingRecords() {
        Twins.update(twins(), "a", "on");
        var loaded = new CopyOnWriteArrayList<Grown>();
        Twins.get(release(Grown.class, new Grown("", 0, 100), loaded), "a");
        assertThat(loaded).containsExactly(new Grown("on", 1, 0));

        var broken = release(Broken.class, new Broken(0), new ArrayList<>());
        assertThat(failure(AskException.Reason.STOPPED, () -> Twins.get(broken, "a")))
                .hasMessageContaining("cannot be read");
    }

    @Test
    void aTypeCannotChangeItsKind() {
        call("a", "written");
        Twins.update(twins(), "a", "ok");
        var asState = EntityType.ofState("diary", Twins.Msg.class, Twins.Twin.class, Twins.Device::new);
        var asEvents = diary.type("twin");
        durable.close();
        store.sql("DELETE FROM troupe_type WHERE type = 'diary'"); // as after a migration from format 1
        durable = Durable.open(system, store.store());

        for (EntityType<?> changed : List.of(asState, asEvents)) {
            assertThat(Durable.verify(store.store(), changed)).anyMatch(problem -> problem.contains("change its kind"));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> durable.entities(changed))
                    .withMessageContaining(changed.name() + " as a");
        }
        assertThat(Twins.get(twins(), "a").status()).isEqualTo("ok");
        assertThat(call(durable.entities(type).get("a"), "again")).isEqualTo(2);
    }
}

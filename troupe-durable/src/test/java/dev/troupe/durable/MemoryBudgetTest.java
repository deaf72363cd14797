package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.Reply;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Read;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.spi.DurableExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** D9: entities, their loads and their mail fit the memory budget. */
class MemoryBudgetTest extends OnBothStores {
    private static final int BUDGET = 8 << 20;
    private static final String LARGE = "x".repeat(200_000);

    private final AtomicLong peak = new AtomicLong();

    private MemoryBudget budget() {
        return DurableExtension.of(durable).memoryBudget();
    }

    @Override
    void open() {
        durable = Durable.open(system, store.store());
        durable.memoryBudget(BUDGET);
        MemoryBudget budget = budget();
        DurableExtension.of(durable).afterEachHandler(_ -> peak.accumulateAndGet(budget.used(), Math::max));
        diaries = durable.entities(type);
    }

    @Test
    void aBacklogOfLargeMessagesIsReadAsThereIsRoom() {
        diary.on(LARGE, (_, _) -> {});
        reopenAsClient();
        diaries.tellAll(numbers(150).stream()
                .map(id -> Map.<String, Msg>entry(id, new Write(LARGE)))
                .toList());
        reopen();

        eventually(() -> assertThat(store.rows("mail")).isZero());
        assertThat(peak.get()).isBetween((long) LARGE.length(), 2L * BUDGET);
        MemoryBudget budget = budget();
        durable.close();
        assertThat(budget.used()).isZero();
    }

    @Test
    void entitiesAreEvictedByTheSizeOfTheirStateAndLoadedAsThereIsRoom() {
        numbers(80).forEach(id -> call(id, LARGE));
        assertThat(system.stats().actors()).isLessThan(40);
        reopen();
        peak.set(0);

        numbers(80).stream()
                .map(id -> callAsync(diaries.get(id), "small"))
                .toList()
                .forEach(reply -> assertThat(reply.join()).isEqualTo(2));
        assertThat(peak.get()).isLessThan(2L * BUDGET);
    }

    record Hall(List<Set<Integer>> rows) {}

    record Build(int rows, Reply<Void> done) {}

    @Test
    void aStateOfSmallCollectionsCountsForItsObjectsAndNotOnlyItsBytes() {
        var halls = EntityType.ofState("hall", Build.class, Hall.class, () -> new StateActor<Build, Hall>() {
            @Override
            public Hall initial() {
                return new Hall(List.of());
            }

            @Override
            public void receive(StateContext<Build, Hall> ctx, Build build) {
                if (build.rows() > 0) {
                    ctx.set(new Hall(Collections.nCopies(build.rows(), Set.of(1))));
                }
                build.done().send(null);
            }
        });
        long leastHeapOfTheSets = 2000 * 150;

        for (int rows : List.of(2000, 0)) { // as it is written, and as it is loaded
            durable.entities(halls).get("a").call(done -> new Build(rows, done));
            eventually(() -> assertThat(budget().used()).isGreaterThan(leastHeapOfTheSets));
            reopen();
        }
    }

    @Test
    void aLargeLoadEvictsIdleEntitiesFromABudgetThatIsNotNearlyFull() {
        for (int i = 0; i < 8; i++) {
            call("large", LARGE + i);
        }
        reopen();
        for (int i = 0; budget().used() < BUDGET * 0.7; i++) {
            call("idle-" + i, LARGE);
        }

        assertThat(diaries.get("large").<List<String>>ask(Read::new, Duration.ofSeconds(20)))
                .hasSize(8);
    }

    @Test
    void busyEntitiesMakeCallersWaitButLeaveRoomForOtherTypes() {
        var done = new CountDownLatch(1);
        diary.initial = () -> new ArrayList<>(List.of(LARGE));
        diary.on("work", (ctx, reply) -> {
            ctx.pipe("work", () -> done.await(1, TimeUnit.MINUTES), (_, _) -> new Write("worked"));
            reply.send(0);
        });
        DurableEntities<Msg> others = durable.entities(diary.type("other"));
        for (int i = 0; budget().free() > 0; i++) {
            call("busy-" + i, "work");
        }

        assertThat(failure(
                                AskException.Reason.MAILBOX_FULL,
                                () -> diaries.get("late").<List<String>>ask(Read::new, Duration.ofMillis(20)))
                        .getCause())
                .hasMessageContaining("memory budget");
        assertThat(call(others.get("a"), "served")).isEqualTo(2);
        done.countDown();
        assertThat(call("late", "served")).isEqualTo(2);
    }
}

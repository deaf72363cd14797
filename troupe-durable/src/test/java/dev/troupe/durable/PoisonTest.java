package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Diary.Write;
import dev.troupe.fixtures.ChildJvm;
import java.util.ArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** D5: work that kills the process each time is set aside, and its neighbours are not. */
class PoisonTest extends WithDiaries {
    private static final int KILLED = 3;

    /** Ends cleanly once all mail and timers are gone. A neighbour is always in its turn when the poison strikes first. */
    static final class Application {
        public static void main(String[] arguments) {
            var diary = new Diary();
            var poisonBegun = new CountDownLatch(1);
            var neighbourBegun = new CountDownLatch(1);
            diary.on("poison", (_, _) -> {
                poisonBegun.countDown();
                neighbourBegun.await(200, TimeUnit.MILLISECONDS);
                Runtime.getRuntime().halt(KILLED);
            });
            diary.on("neighbour", (ctx, _) -> {
                neighbourBegun.countDown();
                if (poisonBegun.await(200, TimeUnit.MILLISECONDS)) {
                    new CountDownLatch(1).await();
                }
                ctx.emit(new Diary.Written("neighbour"));
            });
            var store = new TestStore(arguments[0], () -> {});
            try (var system = ActorSystem.create("application")) {
                Durable.open(system, store.store()).entities(diary.type("diary"));
                eventually(() ->
                        assertThat(store.rows("mail") + store.rows("timer")).isZero());
            }
        }
    }

    @Test
    void aMessageThatKillsEveryStartBecomesADeadLetterAlone() {
        store = TestStore.Kind.SQLITE.create(directory);
        durable = Durable.open(system, store.store());
        diaries = durable.client(type);
        diaries.get("a").tell(new Write("poison"));
        diaries.get("a").tell(new Write("behind"));
        diaries.get("b").tell(new Write("neighbour"));
        durable.close();

        var exits = new ArrayList<Integer>();
        while (!exits.contains(0) && exits.size() < 8) {
            try (var child = ChildJvm.start(Application.class, store.url())) {
                exits.add(child.awaitExit());
            }
        }

        assertThat(exits).containsExactly(KILLED, KILLED, KILLED, KILLED, KILLED, KILLED, 0);
        open();
        assertThat(diaries.deadLetters(0, 10)).singleElement().satisfies(letter -> {
            assertThat(letter.message()).contains(new Write("poison"));
            assertThat(letter.reason()).contains("set aside");
        });
        assertThat(read("a")).containsExactly("behind");
        assertThat(read("b")).containsExactly("neighbour");
        assertThat(store.rows("suspect")).isZero();
    }
}

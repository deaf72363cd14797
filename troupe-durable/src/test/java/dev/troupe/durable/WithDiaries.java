package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Read;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A system, a store and a type of diaries. */
abstract class WithDiaries {
    static final Duration LONG = Duration.ofSeconds(60);

    @TempDir
    Path directory;

    final Diary diary = new Diary();
    EntityType<Msg> type = diary.type("diary");
    ActorSystem system = ActorSystem.create("test");
    TestStore store;
    Durable durable;
    DurableEntities<Msg> diaries;

    void open() {
        durable = Durable.open(system, store.store());
        diaries = durable.entities(type);
    }

    /** Closes the store and opens it again, with whatever {@link #type} is now. */
    void reopen() {
        durable.close();
        open();
    }

    /** Opens the store again without running the diaries, so that what they are told stays stored. */
    void reopenAsClient() {
        durable.close();
        durable = Durable.open(system, store.store());
        diaries = durable.client(type);
    }

    @AfterEach
    void closeAll() {
        system.close();
        store.close();
    }

    List<String> read(String id) {
        return diaries.get(id).ask(Read::new);
    }

    int call(String id, String text) {
        return call(diaries.get(id), text);
    }

    static int call(Pid<Msg> pid, String text) {
        return pid.<Integer>ask(reply -> new Call(text, reply));
    }

    static CompletableFuture<Integer> callAsync(Pid<Msg> pid, String text) {
        return pid.askAsync(reply -> new Call(text, reply), LONG);
    }

    /** Reads from the store alone, so that it wakes nobody. */
    List<String> history(String id) {
        return diaries.history(id, Diary.Written.class, 0, Integer.MAX_VALUE).stream()
                .map(recorded -> recorded.event().text())
                .toList();
    }

    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    static AskException failure(AskException.Reason reason, ThrowingCallable ask) {
        AskException failure = catchThrowableOfType(AskException.class, ask);
        assertThat(failure).isNotNull();
        assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
        return failure;
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(LONG)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .untilAsserted(assertion);
    }
}

package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.troupe.AskException.Reason;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.durable.Diary.Call;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.runtime.DurableRuntime;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Query;
import dev.troupe.durable.sql.StoreLocation;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** What happens when a fault falls between two steps. The logic is the same on both stores. */
class InterleavingTest extends WithDiaries {
    private interface Fault {
        Object around(Callable<Object> commit) throws Exception;
    }

    private final AtomicReference<Fault> atNextCommit = new AtomicReference<>();
    private final AtomicReference<Reply<Integer>> kept = new AtomicReference<>();

    @BeforeEach
    void openStore() {
        store = TestStore.Kind.SQLITE.create(directory);
        durable = Durable.open(system, new StoreLocation("faulty", holder -> {
            Database real = StoreLocation.of(store.store()).opener().apply(holder);
            return (Database) Proxy.newProxyInstance(
                    Database.class.getClassLoader(), new Class<?>[] {Database.class}, (_, method, arguments) -> {
                        Fault fault = method.getName().equals("commit") ? atNextCommit.getAndSet(null) : null;
                        Callable<Object> call = () -> method.invoke(real, arguments);
                        return fault == null ? call.call() : fault.around(call);
                    });
        }));
        diaries = durable.entities(type);
        diary.on("keep", (_, reply) -> kept.set(reply));
        read("first"); // waits for the commit that registers the type, which must not meet a test's fault
    }

    @Test
    void d3_aCommitThatLandedThoughItWasRefusedDoesNotVouchForTheNext() {
        atNextCommit.set(commit -> {
            commit.call();
            throw new StoreException("could not fsync");
        });
        failure(Reason.UNREACHABLE, () -> call("a", "first"));

        failure(Reason.UNREACHABLE, () -> call("b", "second"));
        eventually(() -> assertThat(durable.isReady()).isTrue());
        call("b", "third");
        assertThat(history("b")).containsExactly("third");
    }

    @Test
    void d4_aReplyFromAnotherThreadDoesNotMarkTheIdOfALostTurn() {
        diary.on("pay", (ctx, reply) -> {
            ctx.emit(new Written("pay"));
            kept.set(reply);
        });
        atNextCommit.set(_ -> {
            kept.get().send(1);
            throw new StoreException("the disk is full");
        });
        Pid<Msg> once = diaries.get("a").withId("payment");
        failure(Reason.UNREACHABLE, () -> call(once, "pay"));

        diary.forget("pay");
        call(once, "pay");
        assertThat(history("a")).containsExactly("pay");
    }

    @Test
    void d2_aReplyFromAnotherThreadToATurnThatOnlyReadWaitsForTheTurnsBeforeIt() {
        var answer = callAsync(diaries.get("a"), "keep");
        read("a");
        kept.getAndSet(null).send(7);
        assertThat(answer.join()).isEqualTo(7);

        var secondTurnEnded = new CountDownLatch(1);
        diary.on("third", (_, _) -> secondTurnEnded.countDown());
        atNextCommit.set(_ -> {
            secondTurnEnded.await();
            kept.get().send(8);
            throw new StoreException("the disk is full");
        });
        var _ = callAsync(diaries.get("a"), "lost");
        var stale = callAsync(diaries.get("a"), "keep");
        var _ = callAsync(diaries.get("a"), "third");
        assertThat(stale).failsWithin(LONG).withThrowableThat().withMessageContaining("/a");
        assertThat(history("a")).isEmpty();
    }

    @Test
    void d4_aReplyDuringADeleteDoesNotBringItsIdBack() {
        Pid<Msg> once = diaries.get("a").withId("once");
        var _ = callAsync(once, "keep");
        read("a");
        atNextCommit.set(commit -> {
            kept.get().send(1);
            return commit.call();
        });
        diaries.delete("a");
        call("b", "behind the reply");

        assertThat(store.rows("message_id")).isZero();
        assertThat(call(once, "other content")).isEqualTo(1);
    }

    @Test
    void mailForATypeThatNobodyRegisteredIsWarnedOfByTheClose() {
        var lines = new ListAppender<ILoggingEvent>();
        var logger = (Logger) LoggerFactory.getLogger("dev.troupe.durable.runtime.SingleNodePlacement");
        lines.start();
        logger.setLevel(Level.WARN);
        logger.addAppender(lines);
        EntityType<Msg> late = diary.type("late");
        durable.client(late).get("a").tell(new Write("during start-up"));
        durable.client(diary.type("forgotten")).get("a").tell(new Write("waits"));
        durable.entities(late);
        system.close();
        logger.detachAppender(lines);
        logger.setLevel(null);

        assertThat(lines.list)
                .extracting(ILoggingEvent::getFormattedMessage)
                .anyMatch(line -> line.contains("type forgotten is not registered"))
                .noneMatch(line -> line.contains("type late"));
    }

    @Test
    void d1_aDeletingTurnAnswersAnEarlierAskBehindItsTells() throws Exception {
        var gate = new CompletableFuture<Props<String>>();
        Pid<String> slowToStart =
                system.<String>entities("listener", _ -> gate.join()).get("one");
        diary.on("finish", (ctx, _) -> {
            slowToStart.tell("finished");
            kept.get().send(7);
            ctx.delete();
        });
        var waiting = callAsync(diaries.get("a"), "keep");
        diaries.get("a").tell(new Write("finish"));
        diaries.get("a").tell(new Write("afresh"));
        eventually(() -> assertThat(history("a")).containsExactly("afresh"));
        gate.complete(Props.of(() -> (_, _) -> {}));

        assertThat(waiting.get()).isEqualTo(7);
    }

    @Test
    void g4_anAskFailsAtOnceIfAStoredMessageCrashesWhilePassingItOn() {
        Pid<Msg> helper = system.spawn(() -> (_, _) -> {});
        diary.on("pass on", (_, _) -> {
            diary.forget("pass on");
            helper.tell(new Call("help", kept.get()));
            throw new IllegalStateException("once");
        });
        var waiting = callAsync(diaries.get("a"), "keep");
        diaries.get("a").tell(new Write("pass on"));

        assertThat(read("a")).containsExactly("pass on");
        assertThatThrownBy(waiting::join).hasMessageContaining("CRASHED");
    }

    @Test
    void g4_aStoredMessageKeepsItsOwnAskThroughACrash() {
        Pid<Msg> helper =
                system.spawn(() -> (_, message) -> ((Call) message).reply().send(7));
        var crashed = new AtomicBoolean();
        diary.on("first", (ctx, reply) -> ctx.entity(type, "b").tell(new Call("second", reply)));
        diary.on("second", (_, reply) -> {
            helper.tell(new Call("help", reply));
            if (!crashed.getAndSet(true)) {
                throw new IllegalStateException("once");
            }
        });

        assertThat(call("a", "first")).isEqualTo(7);
    }

    @Test
    void pipedWorkThatACrashCutShortStartsAgainWithNoPrompt() {
        diary.on("work", (ctx, reply) -> {
            pipeForEver(ctx);
            reply.send(0);
        });
        diary.on("crash", (_, _) -> {
            throw new IllegalStateException("a bad request");
        });
        call("a", "work");
        diary.on(Diary.RECOVERED, (ctx, _) -> ctx.pipe("work", () -> "done", (text, _) -> new Write(text)));
        failure(Reason.CRASHED, () -> call("a", "crash"));

        eventually(() -> assertThat(history("a")).containsExactly("done"));
    }

    @Test
    void aLiveEntitysTimerFiresWhileAnothersWaitsForRoom() {
        type = type.maxLive(1);
        reopen();
        diary.on("sleep", (ctx, reply) -> {
            ctx.after("alarm", Duration.ofDays(1), new Write("woken"));
            reply.send(0);
        });
        diary.on("work", (ctx, reply) -> {
            pipeForEver(ctx);
            reply.send(0);
        });
        diary.on("set", (ctx, _) -> ctx.after("deadline", Duration.ZERO, new Write("give up")));
        call("sleeper", "sleep");
        call("worker", "work");
        diary.on("give up", (ctx, _) -> ctx.delete());
        store.sql("UPDATE troupe_timer SET due = 1");
        var host = DurableExtension.of(durable).hosts().getFirst();
        host.acquire(_ -> true); // lists the timers again
        diaries.get("worker").tell(new Write("set"));

        eventually(() -> assertThat(history("sleeper")).containsExactly("woken"));
    }

    @Test
    void d5_aFailureThatCannotBePrintedStillMakesADeadLetter() {
        diary.on("poison", (_, _) -> {
            throw new IllegalStateException() {
                @Override
                public String getLocalizedMessage() {
                    throw new UnsupportedOperationException();
                }
            };
        });
        diaries.get("a").tell(new Write("poison"));

        assertThat(read("a")).isEmpty();
        assertThat(diaries.deadLetters(0, 10)).hasSize(1);
    }

    @Test
    void tellAllCountsWhatIsStoredWhenItsSourceFails() {
        Iterable<Map.Entry<String, Write>> source = () -> Stream.of("0", "1", "two")
                .map(n -> Map.entry("a", new Write("" + Integer.parseInt(n))))
                .iterator();

        assertThatThrownBy(() -> diaries.tellAll(source)).hasMessageContaining("The first 2 messages");
        assertThat(read("a")).isEqualTo(numbers(2));
    }

    @Test
    void sqliteReadsNoFurtherThanThePageThatItGives() {
        // The last row overflows, so it fails if the database goes that far.
        Query<Long> page = Query.page("last bigint", """
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < :last)
                SELECT i AS position, zeroblob(100 + 0 * abs(-9223372036854775807 - i / :last)) AS data FROM n""", row -> {
            long position = row.number();
            row.bytes();
            return position;
        });

        assertThat(DurableRuntime.of(durable).node().reader().read(page, 100L, 250L))
                .isEqualTo(List.of(1L, 2L, 3L));
    }

    private static void pipeForEver(DurableContext<Msg, ?, ?> ctx) {
        ctx.pipe(
                "work",
                () -> {
                    new CountDownLatch(1).await();
                    return "never";
                },
                (_, _) -> new Write("interrupted"));
    }
}

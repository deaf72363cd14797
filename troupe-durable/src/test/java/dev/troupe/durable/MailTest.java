package dev.troupe.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.Props;
import dev.troupe.Reply;
import dev.troupe.durable.Diary.Greet;
import dev.troupe.durable.Diary.Msg;
import dev.troupe.durable.Diary.Write;
import dev.troupe.durable.Diary.Written;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.DurableExtension;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** Stored mail: D3, D4's order, D5 and G2. */
class MailTest extends OnBothStores {
    @Test
    void d3_storedMailIsHandledAtTheNextOpenWithNoPrompt() {
        reopenAsClient();
        numbers(20).forEach(n -> assertThat(diaries.get("a").tell(new Write(n))).isTrue());
        assertThat(store.rows("mail")).isEqualTo(20);
        reopen();

        eventually(() -> assertThat(history("a")).isEqualTo(numbers(20)));
        assertThat(store.rows("mail")).isZero();
    }

    @Test
    void g2_anAskComesAfterABacklogOfManyPages() {
        reopenAsClient();
        diaries.tellAll(
                numbers(5000).stream().map(n -> Map.entry("a", new Write(n))).toList());
        reopen();

        assertThat(read("a")).isEqualTo(numbers(5000));
    }

    @Test
    void g2_mailDoesNotOvertakeAnAskWhileTheEntityLoads() throws Exception {
        var gate = new CountDownLatch(1);
        diary.on(Diary.RECOVERED, (_, _) -> gate.await());
        DurablePid<Msg> pid = diaries.get("a");
        var expected = new ArrayList<String>();
        for (int round = 0; round < 3; round++) {
            callAsync(pid, "ask " + round);
            expected.add("ask " + round);
            // More than the writer copies into a mailbox, so that the rest is read from the store.
            List<String> bulk = numbers(3000);
            diaries.tellAll(bulk.stream().map(n -> Map.entry("a", new Write(n))).toList());
            expected.addAll(bulk);
        }
        gate.countDown();

        assertThat(read("a")).isEqualTo(expected);
    }

    @Test
    void g2_d4_orderHoldsThroughPassivationEvictionAndCrashes() {
        long seed = new Random().nextLong();
        System.out.println("Seed: " + seed);
        type = type.maxLive(3).passivateAfter(Duration.ofMillis(2)).snapshotEvery(7);
        reopen();
        diary.on("crash", (ctx, _) -> {
            ctx.emit(new Written("never"));
            throw new IOException();
        });
        var sent = new ConcurrentHashMap<String, List<String>>();

        try (var senders = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int s = 0; s < 8; s++) {
                String sender = s + ":";
                var random = new Random(seed + s);
                senders.execute(() -> {
                    for (int n = 0; n < 150; n++) {
                        DurablePid<Msg> pid = diaries.get("e" + random.nextInt(6));
                        String text = sender + n;
                        sent.computeIfAbsent(pid.id() + sender, _ -> new ArrayList<>())
                                .add(text);
                        switch (random.nextInt(6)) {
                            case 0 -> call(pid, text);
                            case 1 -> callAsync(pid, text);
                            case 2 -> List.of(callAsync(pid.withId(text), text), callAsync(pid.withId(text), text));
                            case 3 ->
                                List.of(
                                        pid.withId(text).tell(new Write(text)),
                                        pid.withId(text).tell(new Write(text)));
                            case 4 -> List.of(callAsync(pid, "crash"), pid.tell(new Write(text)));
                            default -> pid.tell(new Write(text));
                        }
                    }
                });
            }
        }

        int total = 0;
        for (int e = 0; e < 6; e++) {
            List<String> got = read("e" + e);
            total += got.size();
            for (int s = 0; s < 8; s++) {
                String sender = s + ":";
                assertThat(got.stream().filter(text -> text.startsWith(sender)).toList())
                        .isEqualTo(sent.getOrDefault("e" + e + sender, List.of()));
            }
        }
        assertThat(total).isEqualTo(8 * 150);
    }

    @Test
    void d4_sendsBetweenEntitiesArriveOnceAndInOrder() {
        diary.on("fan out", (ctx, reply) -> {
            for (String n : numbers(500)) {
                ctx.entity(type, "b").tell(new Write(n));
                ctx.self().tell(new Write(n));
            }
            reply.send(0);
        });

        call("a", "fan out");

        assertThat(read("a")).isEqualTo(numbers(500));
        assertThat(read("b")).isEqualTo(numbers(500));
    }

    @Test
    void d5_aCrashingMessageIsRetriedWhileLaterMailWaits() {
        var ids = new CopyOnWriteArrayList<String>();
        diary.on("flaky", (ctx, _) -> {
            ids.add(ctx.messageId());
            ctx.emit(new Written("flaky"));
            if (ids.size() < 5) {
                throw new IOException();
            }
        });

        diaries.get("a").tell(new Write("flaky"));
        diaries.get("a").tell(new Write("later"));

        assertThat(read("a")).containsExactly("flaky", "later");
        assertThat(ids).hasSize(5).containsOnly(ids.getFirst());
        assertThat(diaries.deadLetters(0, 10)).isEmpty();
        assertThat(system.deadLetters().count()).isZero();
    }

    @Test
    void d5_afterFiveAttemptsItIsADeadLetterToRedeliverOrDiscard() {
        var ids = new CopyOnWriteArrayList<String>();
        diary.on("poison", (ctx, _) -> {
            ids.add(ctx.messageId());
            throw new IOException("nul \0 boom");
        });
        diaries.get("a").tell(new Write("poison"));
        diaries.get("a").tell(new Write("poison"));
        diaries.get("a").tell(new Write("later"));
        assertThat(read("a")).containsExactly("later");
        assertThat(ids).hasSize(10);
        assertThat(system.deadLetters().count()).isEqualTo(2);
        reopen();

        var letters = diaries.deadLetters(0, 10);
        assertThat(letters).hasSize(2).allSatisfy(letter -> {
            assertThat(letter.entity()).isEqualTo("a");
            assertThat(letter.message()).contains(new Write("poison"));
            assertThat(letter.reason()).contains("nul \0 boom");
        });
        assertThat(diaries.deadLetters(letters.getFirst().id(), 10)).containsExactly(letters.getLast());

        diary.on("poison", (ctx, _) -> ctx.emit(new Written(ctx.messageId())));
        try (var operators = Executors.newVirtualThreadPerTaskExecutor()) {
            numbers(4)
                    .forEach(_ -> operators.execute(
                            () -> diaries.redeliver(letters.getFirst().id())));
        }
        assertThat(diaries.discard(letters.getLast().id())).isTrue();

        assertThat(read("a")).containsExactly("later", ids.getFirst());
        assertThat(diaries.redeliver(letters.getLast().id())).isFalse();
        assertThat(diaries.deadLetters(0, 10)).isEmpty();
    }

    @Test
    void ofThoseWhoRedeliverAndDiscardOneLetterOnlyOneIsToldThatItDid() {
        diary.on("poison", (_, _) -> {
            throw new IOException("a planned crash");
        });
        numbers(20).forEach(id -> diaries.get(id).tell(new Write("poison")));
        eventually(() -> assertThat(diaries.deadLetters(0, 99)).hasSize(20));
        diary.on("poison", (ctx, _) -> ctx.emit(new Written("handled")));
        store.sql("UPDATE troupe_dead_letter SET taken_by = 999999"); // by a node that has died

        for (var letter : diaries.deadLetters(0, 99)) {
            var redelivered =
                    CompletableFuture.supplyAsync(() -> diaries.redeliver(letter.id()), Thread::startVirtualThread);
            var discarded =
                    CompletableFuture.supplyAsync(() -> diaries.discard(letter.id()), Thread::startVirtualThread);

            assertThat(redelivered.join()).isNotEqualTo(discarded.join());
            assertThat(read(letter.entity())).hasSize(redelivered.join() ? 1 : 0);
        }
    }

    @Test
    void damagedMailIsADeadLetterAndLaterMailProceeds() {
        reopenAsClient();
        diaries.get("a").tell(new Write("damaged"));
        store.sql("UPDATE troupe_mail SET data = ?", new byte[] {1, 2, 3, 4, 5, 6});
        diaries.get("a").tell(new Write("whole"));
        assertThat(Durable.verify(store.store(), type))
                .singleElement()
                .asString()
                .contains("troupe_mail", "/user/diary/a");
        reopen();

        assertThat(read("a")).containsExactly("whole");
        assertThat(diaries.deadLetters(0, 10)).singleElement().satisfies(letter -> {
            assertThat(letter.message()).isEmpty();
            assertThat(letter.reason()).contains("checksum");
        });
    }

    @Test
    void aPlainPidInStoredMailNeverReachesItsSuccessor() throws Exception {
        var heard = new LinkedBlockingQueue<String>();
        Pid<String> listener = system.spawn("listener", () -> (_, text) -> heard.add("first: " + text));
        diaries.get("a").tell(new Greet(listener));
        assertThat(heard.take()).isEqualTo("first: hello");
        reopenAsClient();
        diaries.get("a").tell(new Greet(listener));
        system.close();

        system = ActorSystem.create("test");
        system.<String>spawn("listener", () -> (_, text) -> heard.add("second: " + text));
        open();

        eventually(() -> assertThat(system.deadLetters().count()).isOne());
        assertThat(heard).isEmpty();
    }

    @Test
    void d4_aRetryMatchesStoredMailWhosePlainPidHasGone() {
        reopenAsClient();
        diaries.get("a").withId("m").tell(new Greet(system.spawn("listener", () -> (_, _) -> {})));
        system.close();
        system = ActorSystem.create("test");
        open();
        assertThat(read("a")).hasSize(1);

        Pid<String> successor = system.spawn("listener", () -> (_, _) -> {});
        assertThat(diaries.get("a").withId("m").tell(new Greet(successor))).isTrue();

        assertThat(read("a")).singleElement().asString().startsWith(successor.path());
    }

    @Test
    void d3_aStoredSetOfRepliesCanBeReadWhenTheirAskersHaveGone() {
        record Gather(Set<Reply<Integer>> replies) {}
        var replies = new LinkedBlockingQueue<Reply<Integer>>();
        diary.on("keep", (_, reply) -> replies.add(reply));
        var _ = List.of(callAsync(diaries.get("a"), "keep"), callAsync(diaries.get("a"), "keep"));
        read("a");
        Codec<Gather> codec = Codec.forMessages(Gather.class);
        byte[] stored = codec.encode(
                new Gather(Set.copyOf(replies)), DurableExtension.of(durable).references());
        reopen();

        assertThat(codec.decode(stored, DurableExtension.of(durable).references())
                        .replies())
                .hasSize(2);
    }

    @Test
    void aTopicStoresItsCopyForADurableSubscriber() {
        var topic = system.topic("news", Msg.class);
        topic.subscribe(diaries.get("a"));

        numbers(50).forEach(n -> topic.publish(new Write(n)));

        eventually(() -> assertThat(history("a")).isEqualTo(numbers(50)));
    }

    @Test
    void aBulkLoadReachesMoreEntitiesThanMayBeLive() {
        type = type.maxLive(100);
        reopen();

        diaries.tellAll(
                numbers(3000).stream().map(n -> Map.entry(n, new Write(n))).toList());

        eventually(() -> {
            assertThat(system.stats().actors()).isLessThanOrEqualTo(110);
            assertThat(diaries.ids("", 5000)).hasSize(3000);
        });
        assertThat(store.rows("journal")).isEqualTo(3000);
        assertThat(store.rows("mail")).isZero();
    }

    @Test
    void aStoredMessageLeadsToAPlainEntityWithoutKeepingItsPid() {
        var greeted = new CompletableFuture<String>();
        var guests = new ArrayDeque<Pid<String>>();
        guests.add(system.<String>entities("guest", id -> Props.of(() -> (_, _) -> greeted.complete(id)))
                .get("é"));
        var kept = new WeakReference<>(guests.element());
        References references = DurableExtension.of(durable).references();
        byte[] stored = Codec.forMessages(Greet.class).encode(new Greet(guests.remove()), references);
        eventually(() -> {
            System.gc();
            assertThat(kept.get()).isNull();
        });

        Codec.forMessages(Greet.class).decode(stored, references).whom().tell("hello");
        assertThat(greeted.join()).isEqualTo("é");
    }
}

package dev.troupe.cluster;

import static dev.troupe.cluster.testing.Eventually.PATIENCE;
import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Nodes.ANY_PORT;
import static dev.troupe.cluster.testing.Nodes.awaitBalance;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.cluster.testing.Account;
import dev.troupe.cluster.testing.Account.Books;
import dev.troupe.cluster.testing.Account.Command;
import dev.troupe.cluster.testing.Account.Order;
import dev.troupe.cluster.testing.Account.Read;
import dev.troupe.cluster.testing.Account.Standing;
import dev.troupe.cluster.testing.Account.Transfer;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.cluster.testing.Nodes.Node;
import dev.troupe.cluster.testing.Worker;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.TcpProxy;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DurableEntitiesTest {
    @AutoClose
    private final Nodes nodes = new Nodes();

    private static DurableEntities<Command> host(Node node) {
        return node.cluster().durable().entities(Account.TYPE);
    }

    private static Order order(long number) {
        return new Order("test", number, "sink", 1);
    }

    private static List<Long> debits(DurableEntities<Command> accounts, String id) {
        return accounts.history(id, Account.Event.class, 0, 100_000).stream()
                .map(recorded -> ((Account.Debited) recorded.event()).order().number())
                .toList();
    }

    @Test
    void c1EverythingADurablePidDoesWorksFromANodeThatOnlySends() {
        Node a = nodes.join();
        Node b = nodes.join();
        host(a);
        host(b);
        Node client = nodes.join();
        DurableEntities<Command> accounts = client.cluster().durable().client(Account.TYPE);
        awaitBalance("account", a, b);
        DurablePid<Command> onA = accounts.get(a.ownId("account"));
        DurablePid<Command> onB = accounts.get(b.ownId("account"));

        Books first = onA.withId("once").ask(reply -> new Transfer(order(1), reply));
        assertThat(onA.withId("once").<Books>ask(reply -> new Transfer(order(1), reply)))
                .isEqualTo(first);
        assertThatThrownBy(() -> onA.withId("once").<Books>ask(reply -> new Transfer(order(2), reply)))
                .isInstanceOf(AskException.class);
        assertThat(onB.<Books>ask(reply -> new Account.Refer(onA, new Read(reply))))
                .isEqualTo(new Books(-1, 1));

        var desk = new Worker.Desk();
        onA.tell(new Account.Refer(onB, new Account.Notify(client.system().spawn(desk::worker), 7)));
        eventually().until(() -> desk.seen().equals(List.of(7)));

        a.cluster().bind("treasury", Command.class, onA);
        assertThat(client.cluster().lookup("treasury", Command.class)).contains(onA);
        accounts.delete(onA.id());
        assertThat(onA.<Books>ask(Read::new)).isEqualTo(new Books(0, 0));
    }

    /** G2 and C3. Each answer also shows that the successor read the state only after the last turn was stored. */
    @Test
    void asksAndStoredTellsKeepTheirOrderThroughHandoffs() {
        Node owner = nodes.join();
        host(owner);
        DurableEntities<Command> accounts = nodes.join().cluster().durable().client(Account.TYPE);
        DurablePid<Command> account = accounts.get("moving");
        var answers = new ArrayList<CompletableFuture<Boolean>>();
        long sent = 0;
        for (int round = 0; round < 3; round++) {
            Node next = nodes.join();
            host(next);
            var leaving =
                    CompletableFuture.runAsync(round == 0 ? owner.cluster().durable()::close : owner.system()::close);
            while (!leaving.isDone()) {
                for (int i = 0; i < 20; i++) {
                    Order order = order(sent++);
                    answers.add(account.<Books>askAsync(reply -> new Transfer(order, reply), PATIENCE)
                            .thenApply(books -> books.version() == order.number() + 1));
                }
                assertThat(account.tell(new Standing(order(sent++)))).isTrue();
            }
            assertThat(owner.system().deadLetters().count()).isZero();
            owner = next;
        }
        assertThat(account.<Books>ask(Read::new).version()).isEqualTo(sent);
        assertThat(answers).allMatch(CompletableFuture::join);
        assertThat(debits(accounts, "moving"))
                .isEqualTo(LongStream.range(0, sent).boxed().toList());
    }

    /** The new owner has had no wake-up and has committed nothing, and a lock keeps it from listing the mail. */
    @Test
    void g2MailStoredBeforeAShardWasClaimedGoesAheadOfItsFirstAsk() throws Exception {
        Node owner = nodes.join();
        Node client = nodes.join();
        client.cluster().durable().client(Account.TYPE).get("a").tell(new Standing(order(1)));
        client.system().close();

        CompletableFuture<Books> read;
        try (var connection = DriverManager.getConnection(nodes.url());
                var statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("LOCK troupe_mail");
            DurablePid<Command> account = host(owner).get("a");
            awaitBalance("account", owner);
            read = account.askAsync(Read::new, PATIENCE);
            eventually().until(() -> owner.system().stats().actors() > 0);
        }
        assertThat(read.join()).isEqualTo(new Books(-1, 1));
    }

    @Test
    void g2ARepeatedTellWhoseFirstWakeUpIsLostGoesAheadOfTheNextAsk() {
        var owner = nodes.joinBehindProxy();
        DurablePid<Command> account = host(owner.node()).get("a");
        DurableEntities<Command> elsewhere = nodes.join().cluster().durable().client(Account.TYPE);
        assertThat(account.<Books>ask(Read::new).version()).isZero();
        owner.link().freeze();

        assertThat(elsewhere.get("a").withId("once").tell(new Standing(order(1))))
                .isTrue();
        assertThat(account.withId("once").tell(new Standing(order(1)))).isTrue();

        assertThat(account.<Books>ask(Read::new)).isEqualTo(new Books(-1, 1));
    }

    @Test
    void g2AnAskBringsTheWakeUpThatFoundNoRoom() {
        var owner = nodes.joinBehindProxy();
        assertThat(host(owner.node()).get("a").<Books>ask(Read::new).version()).isZero();
        List<Node> senders = List.of(nodes.join(), nodes.join());
        owner.link().refuse();

        var large = new Order("x".repeat(4_000_000), 0, "sink", 1);
        for (Node sender : senders) {
            eventually().until(() -> !sender.cluster().nodes().getFirst().reachable());
            DurableEntities<Command> accounts = sender.cluster().durable().client(Account.TYPE);
            for (int i = 0; i < 9; i++) { // fills the room for mail that has no route
                accounts.get("filler-" + i)
                        .<Books>askAsync(reply -> new Transfer(large, reply), PATIENCE)
                        .cancel(true);
            }
            assertThat(accounts.get("a").withId("once").tell(new Standing(order(1))))
                    .isTrue();
        }
        owner.link().heal();

        DurableEntities<Command> repeater =
                senders.getLast().cluster().durable().client(Account.TYPE);
        assertThat(repeater.get("a").<Books>ask(Read::new, PATIENCE)).isEqualTo(new Books(-1, 1));
    }

    /** The receiver is loading all the while, and then reads only the mail that it set out to read. */
    @Test
    void g2ASenderThatMovesToItsReceiversNodeDoesNotOvertakeItself() {
        var loading = new CompletableFuture<Void>();
        var loaded = new CompletableFuture<Void>();
        var slow = EntityType.of("slow", Command.class, Account.Event.class, Books.class, () -> {
            loading.complete(null);
            loaded.join();
            return new Account();
        });
        var next = nodes.joinBehindProxy();
        DurableEntities<Command> receivers = next.node().cluster().durable().entities(slow);
        DurablePid<Command> receiver = receivers.get("a");
        Node old = nodes.join();
        DurableEntities<Command> onOld = host(old);
        String sender = next.node()
                .ownIds(Nodes.placement("account", Set.of(old.id(), next.node().id())))
                .findFirst()
                .orElseThrow();
        try {
            receiver.tell(new Standing(order(1)));
            loading.join();
            next.link().freeze();
            onOld.get(sender).tell(new Account.Refer(receiver, new Standing(order(2))));
            onOld.get(sender).<Books>ask(Read::new, PATIENCE);

            DurablePid<Command> moved = host(next.node()).get(sender);
            awaitBalance("account", old, next.node());
            moved.tell(new Account.Refer(receiver, new Standing(order(3))));
            moved.<Books>ask(Read::new, PATIENCE);
        } finally {
            loaded.complete(null);
        }

        receiver.<Books>ask(Read::new, PATIENCE);
        assertThat(debits(receivers, "a")).containsExactly(1L, 2L, 3L);
    }

    @Test
    void d4MailIsNotHandledAgainByANodeThatHearsOfItsCommitAfterGainingTheShard() {
        Node old = nodes.join();
        DurablePid<Command> onOld = host(old).get("a");
        TcpProxy database = nodes.keep(TcpProxy.to(nodes.url()));
        Node next = nodes.join(database.reroute(nodes.url()), ANY_PORT, UnaryOperator.identity());
        DurablePid<Command> account =
                next.cluster().durable().client(Account.TYPE).get("a");

        database.loseRepliesTo(request -> new String(request, ISO_8859_1).contains("WITH fence"));
        var told =
                CompletableFuture.supplyAsync(() -> account.tell(new Standing(order(1))), Thread::startVirtualThread);
        eventually().until(() -> database.lostReplies() > 0);
        onOld.tell(new Standing(order(2)));
        assertThat(onOld.<Books>ask(Read::new, PATIENCE).version()).isEqualTo(2);
        DurableEntities<Command> accounts = host(next);
        old.cluster().close();
        awaitBalance("account", next);
        database.heal();

        assertThat(told.join()).isTrue();
        account.<Books>ask(Read::new, PATIENCE);
        assertThat(debits(accounts, "a")).containsExactly(1L, 2L);
    }

    /** A join that fails at its last step is made again, which frees the shards of the first with no fence. */
    @Test
    void c2ANodeClaimsNothingUntilItsWriterHasJoinedAgain() throws Exception {
        TcpProxy database = nodes.keep(TcpProxy.to(nodes.url()));
        Node node = nodes.join(database.reroute(nodes.url()), ANY_PORT, UnaryOperator.identity());
        var lastStep = new CompletableFuture<Void>();
        var goOn = new CompletableFuture<Boolean>();
        database.loseRepliesTo(request -> new String(request, ISO_8859_1).contains("SELECT number FROM troupe_receipt")
                && lastStep.complete(null)
                && goOn.join());
        DurablePid<Command> account =
                node.cluster().durable().client(Account.TYPE).get("a");
        try {
            nodes.declareDead(node);
            assertThat(account.tell(new Standing(order(1)))).isFalse();
            lastStep.join();
            host(node);
            assertThat(node.cluster().shards("account")).isEmpty();
        } finally {
            goOn.complete(true);
        }

        awaitBalance("account", node);
        assertThat(account.<Books>ask(Read::new, PATIENCE).version()).isZero();
    }

    @Test
    void g2ATellThatCannotWaitForItsSendersAskIsNotStored() {
        var owner = nodes.joinBehindProxy();
        host(owner.node());
        DurableEntities<Command> accounts = nodes.join().cluster().durable().client(Account.TYPE);
        owner.link().freeze();
        CompletableFuture<Books> asked = accounts.get("a").askAsync(reply -> new Transfer(order(1), reply), PATIENCE);

        Thread.currentThread().interrupt();
        boolean told = accounts.get("a").tell(new Standing(order(2)));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(told).isFalse();
        owner.link().heal();
        assertThat(asked.join()).isEqualTo(new Books(-1, 1));
        assertThat(debits(accounts, "a")).containsExactly(1L);
    }

    @Test
    void storedMailAndTimersWaitForAHostAndFollowTheirShard() {
        Node client = nodes.join();
        DurableEntities<Command> accounts = client.cluster().durable().client(Account.TYPE);
        IntStream.range(0, 20)
                .forEach(i ->
                        accounts.get("a" + i).tell(new Account.Later(Duration.ofSeconds(1), new Standing(order(i)))));
        Node first = nodes.join();
        host(first);
        IntStream.range(0, 20).forEach(i -> accounts.get("a" + i).<Books>ask(Read::new));
        first.cluster().close();
        host(nodes.join());

        eventually().until(() -> accounts.get("sink").<Books>ask(Read::new).equals(new Books(20, 20)));
        assertThat(client.system().deadLetters().count()).isZero();
    }

    @Test
    void c2TheOldInstanceNeitherAnswersNorCommitsBesideTheNewOne() throws Exception {
        TcpProxy database = nodes.keep(TcpProxy.to(nodes.url()));
        Node stale = nodes.join(database.reroute(nodes.url()), ANY_PORT, UnaryOperator.identity());
        DurableEntities<Command> onStale = host(stale);
        Node other = nodes.join();
        DurableEntities<Command> accounts = host(other);
        awaitBalance("account", stale, other);
        String id = stale.ownId("account");
        onStale.get(id).<Books>ask(reply -> new Transfer(order(1), reply));

        database.freeze();
        nodes.declareDead(stale); // while its own clock says that its lease runs
        awaitBalance("account", other);
        accounts.get(id).<Books>ask(reply -> new Transfer(order(2), reply));
        CompletableFuture<Books> read = onStale.get(id).askAsync(Read::new, PATIENCE);
        CompletableFuture<Books> write = onStale.get(id).askAsync(reply -> new Transfer(order(-1), reply), PATIENCE);
        eventually().until(() -> stale.system().backlog(onStale.get(id)) == 0); // or the fence stops it ahead of them
        database.heal();

        assertThat(RemoteActorsTest.failureOf(read).reason()).isEqualTo(AskException.Reason.UNREACHABLE);
        assertThat(RemoteActorsTest.failureOf(write).reason()).isEqualTo(AskException.Reason.UNREACHABLE);
        awaitBalance("account", stale, other);
        assertThat(onStale.get(id).<Books>ask(Read::new)).isEqualTo(new Books(-2, 2));
        assertThat(debits(accounts, id)).containsExactly(1L, 2L);
    }

    @Test
    void aClusterTakesOverTheStoreOfOneProcess() {
        var solo = nodes.system();
        Pid<Command> account = Durable.open(solo, Store.postgres(nodes.url()))
                .client(Account.TYPE)
                .get("old");
        account.tell(new Account.Notify(solo.spawn(new Worker.Desk()::worker), 1));
        account.tell(new Standing(order(1)));
        solo.close();

        Node node = nodes.join();
        assertThat(host(node).get("old").<Books>ask(Read::new)).isEqualTo(new Books(-1, 1));
        eventually().until(() -> node.system().deadLetters().count() == 1);
    }
}

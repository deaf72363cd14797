package dev.troupe.cluster.chaos;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.cluster.testing.Account;
import dev.troupe.cluster.testing.Account.Books;
import dev.troupe.cluster.testing.Account.Command;
import dev.troupe.cluster.testing.Account.Order;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Recorded;
import dev.troupe.durable.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Senders that move money, by asks and by stored tells, repeat what fails under its id, and record what was confirmed. */
final class Load {
    static final int ACCOUNTS = 48;

    private static final int SENDERS = 12;
    private static final long THINK_NANOS = 4_000_000; // leaves the nodes some of a small machine

    final Queue<Order> confirmed = new ConcurrentLinkedQueue<>();
    final Queue<String> failedCalls = new ConcurrentLinkedQueue<>();

    private final DurableEntities<Command> accounts;
    private final AtomicLongArray versions = new AtomicLongArray(ACCOUNTS);
    private final AtomicLongArray progress = new AtomicLongArray(SENDERS);
    private final List<CompletableFuture<Void>> senders;
    private volatile boolean running = true;

    Load(DurableEntities<Command> accounts, long seed) {
        this.accounts = accounts;
        senders = IntStream.range(0, SENDERS)
                .mapToObj(sender -> CompletableFuture.runAsync(
                        () -> send(sender, new Random(seed + sender)), Thread::startVirtualThread))
                .toList();
    }

    static String id(int account) {
        return "account-" + account;
    }

    /** Returns the highest version of an account that any answer has shown so far. */
    long version(int account) {
        return versions.get(account);
    }

    private void send(int sender, Random random) {
        int previous = 0;
        for (long number = 0; running; number++) {
            int account = random.nextInt(3) == 0 ? previous : random.nextInt(ACCOUNTS);
            previous = account;
            var order = new Order("sender-" + sender, number, id(random.nextInt(ACCOUNTS)), 1 + random.nextInt(100));
            Pid<Command> once = accounts.get(id(account)).withId(order.sender() + "/" + number);
            long floor = version(account);
            if (random.nextInt(3) == 0) {
                repeat(() -> once.tell(new Account.Standing(order)));
            } else {
                repeat(() -> saw(account, floor + 1, once.ask(reply -> new Account.Transfer(order, reply))));
            }
            confirmed.add(order);
            if (random.nextInt(4) == 0) {
                long least = version(account);
                repeat(() -> saw(account, least, accounts.get(id(account)).ask(Account.Read::new)));
            }
            progress.incrementAndGet(sender);
            LockSupport.parkNanos(THINK_NANOS);
        }
    }

    private boolean saw(int account, long least, Books books) {
        assertThat(books.version()).as("C2: the version of %s", id(account)).isGreaterThanOrEqualTo(least);
        versions.accumulateAndGet(account, books.version(), Math::max);
        return true;
    }

    private void repeat(BooleanSupplier call) {
        for (long end = System.nanoTime() + Duration.ofMinutes(2).toNanos(); ; LockSupport.parkNanos(THINK_NANOS)) {
            try {
                if (call.getAsBoolean()) {
                    return;
                }
                failedCalls.add("A tell returned false");
            } catch (AskException | StoreException e) {
                failedCalls.add(e.toString());
            }
            assertThat(System.nanoTime() - end).as("a call keeps failing").isNegative();
        }
    }

    /** Waits until every sender has had some more orders confirmed. */
    void awaitProgress() {
        long[] before = IntStream.range(0, SENDERS).mapToLong(progress::get).toArray();
        eventually()
                .until(() -> senders.stream().anyMatch(CompletableFuture::isDone)
                        || IntStream.range(0, SENDERS).allMatch(sender -> progress.get(sender) >= before[sender] + 20));
        senders.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
    }

    void stop() {
        running = false;
    }

    /** Ends the load, and checks the stored history against what was confirmed (D4, G2). */
    void audit() {
        stop();
        senders.forEach(CompletableFuture::join);
        eventually()
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(() -> assertThat(IntStream.range(0, ACCOUNTS)
                                .mapToLong(account -> accounts.get(id(account))
                                        .<Books>ask(Account.Read::new)
                                        .version())
                                .sum())
                        .as("events, two for each order")
                        .isGreaterThanOrEqualTo(2L * confirmed.size()));
        var debited = new ArrayList<Order>();
        var credited = new ArrayList<Order>();
        long total = 0;
        for (int account = 0; account < ACCOUNTS; account++) {
            Map<String, Long> last = new HashMap<>();
            for (Account.Event event : history(id(account))) {
                switch (event) {
                    case Account.Debited(var order) -> {
                        debited.add(order);
                        assertLater(last, order.sender(), order.number(), event);
                    }
                    case Account.Credited(var order, var from, long version) -> {
                        credited.add(order);
                        assertLater(last, from, version, event);
                    }
                }
            }
            total += accounts.get(id(account)).<Books>ask(Account.Read::new).balance();
        }
        assertOnceEach(debited);
        assertOnceEach(credited);
        assertThat(total).isZero();
    }

    private List<Account.Event> history(String id) {
        var events = new ArrayList<Account.Event>();
        while (events.addAll(accounts.history(id, Account.Event.class, events.size(), 1_000).stream()
                .map(Recorded::event)
                .toList())) {}
        return events;
    }

    private static void assertLater(Map<String, Long> last, String sender, long number, Account.Event event) {
        assertThat(number).as("G2: the place of %s", event).isGreaterThan(last.getOrDefault(sender, -1L));
        last.put(sender, number);
    }

    private void assertOnceEach(List<Order> effects) {
        var surplus = new HashMap<Order, Integer>();
        effects.forEach(order -> surplus.merge(order, 1, Integer::sum));
        confirmed.forEach(order -> surplus.merge(order, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(surplus).as("D4: effects beyond one for each order").isEmpty();
    }
}

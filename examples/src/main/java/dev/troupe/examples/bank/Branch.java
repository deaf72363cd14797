package dev.troupe.examples.bank;

import dev.troupe.ActorSystem;
import dev.troupe.Pid;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.Store;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** The process that is killed. It makes a range of numbered transfers, and prints each answer. */
final class Branch {
    static final int ACCOUNTS = 100;

    private static final int CLIENTS = 128;

    private Branch() {}

    /** Takes the store, the first transfer's number, and the number after the last. */
    public static void main(String[] arguments) {
        var next = new AtomicInteger(Integer.parseInt(arguments[1]));
        int end = Integer.parseInt(arguments[2]);
        try (var system = ActorSystem.create("bank");
                var clients = Executors.newVirtualThreadPerTaskExecutor()) {
            DurableEntities<Account.Order> accounts =
                    Durable.open(system, store(arguments[0])).entities(Account.TYPE);
            for (int client = 0; client < CLIENTS; client++) {
                clients.execute(() -> {
                    for (int number; (number = next.getAndIncrement()) < end; ) {
                        System.out.println((transfer(accounts, number) ? "paid " : "refused ") + number);
                    }
                });
            }
        }
    }

    static Store store(String location) {
        return location.startsWith("jdbc:") ? Store.postgres(location) : Store.sqlite(Path.of(location));
    }

    /** The id makes it safe to send a transfer again when its answer was lost. */
    private static boolean transfer(DurableEntities<Account.Order> accounts, int number) {
        var random = new SplittableRandom(number);
        Pid<Account.Order> payer = accounts.get("a" + random.nextInt(ACCOUNTS)).withId("transfer-" + number);
        String payee = "a" + random.nextInt(ACCOUNTS);
        long amount = 1L + random.nextInt(100);
        return payer.<Boolean>ask(paid -> new Account.Transfer(number, payee, amount, paid));
    }
}

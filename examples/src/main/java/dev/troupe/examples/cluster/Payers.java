package dev.troupe.examples.cluster;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.bank.Account;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Callers that make payments until they are closed, and keep their own books of those that were confirmed. */
final class Payers implements AutoCloseable {
    static final int ACCOUNTS = 1_000;
    static final int CALLERS = 64;

    private static final int ATTEMPTS = 10;

    final LongAdder confirmed = new LongAdder();
    final LongAdder repeated = new LongAdder();

    private final DurableEntities<Account.Order> accounts;
    private final AtomicLongArray books = new AtomicLongArray(ACCOUNTS);
    private final List<CompletableFuture<Void>> callers;
    private volatile boolean paying = true;

    Payers(DurableEntities<Account.Order> accounts) {
        this.accounts = accounts;
        callers = IntStream.range(0, CALLERS)
                .mapToObj(caller -> CompletableFuture.runAsync(() -> keepPaying(caller), Thread::startVirtualThread))
                .toList();
    }

    private void keepPaying(int caller) {
        var random = new Random(caller);
        for (int n = 0; paying; n++) {
            int from = random.nextInt(ACCOUNTS);
            int to = random.nextInt(ACCOUNTS);
            long amount = 1L + random.nextInt(100);
            int number = n * CALLERS + caller;
            if (pay(
                    accounts.get(Integer.toString(from)).withId("transfer-" + number),
                    number,
                    Integer.toString(to),
                    amount)) {
                books.addAndGet(from, -amount);
                books.addAndGet(to, amount);
                confirmed.increment();
            }
        }
    }

    /** An ask that loses its node may have run. Its id makes it safe to repeat. */
    private boolean pay(Pid<Account.Order> once, int number, String to, long amount) {
        for (int attempt = 1; ; attempt++) {
            try {
                return once.<Boolean>ask(paid -> new Account.Transfer(number, to, amount, paid));
            } catch (AskException e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                repeated.increment();
            }
        }
    }

    /** Returns how many accounts hold exactly what the confirmed payments add up to. */
    long accountsThatAgree() {
        return IntStream.range(0, ACCOUNTS)
                .filter(id -> accounts.get(Integer.toString(id)).<Long>ask(Account.Balance::new)
                        == Account.OPENING_BALANCE + books.get(id))
                .count();
    }

    @Override
    public void close() {
        paying = false;
        callers.forEach(CompletableFuture::join);
    }
}

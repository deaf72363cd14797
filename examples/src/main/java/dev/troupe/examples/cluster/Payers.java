package dev.troupe.examples.cluster;

import dev.troupe.AskException;
import dev.troupe.Pid;
import dev.troupe.durable.DurableEntities;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Callers that make payments until they are closed, and keep their own books of those that were confirmed. */
final class Payers implements AutoCloseable {
    static final int WALLETS = 1_000;
    static final int CALLERS = 64;

    private static final int ATTEMPTS = 10;

    final LongAdder confirmed = new LongAdder();
    final LongAdder repeated = new LongAdder();

    private final DurableEntities<Wallet.Message> wallets;
    private final AtomicLongArray books = new AtomicLongArray(WALLETS);
    private final List<CompletableFuture<Void>> callers;
    private volatile boolean paying = true;

    Payers(DurableEntities<Wallet.Message> wallets) {
        this.wallets = wallets;
        callers = IntStream.range(0, CALLERS)
                .mapToObj(caller -> CompletableFuture.runAsync(() -> keepPaying(caller), Thread::startVirtualThread))
                .toList();
    }

    private void keepPaying(int caller) {
        var random = new Random(caller);
        for (long n = 0; paying; n++) {
            int from = random.nextInt(WALLETS);
            int to = random.nextInt(WALLETS);
            long amount = 1L + random.nextInt(100);
            pay(wallets.get(Integer.toString(from)).withId(caller + "/" + n), Integer.toString(to), amount);
            books.addAndGet(from, -amount);
            books.addAndGet(to, amount);
            confirmed.increment();
        }
    }

    /** An ask that loses its node may have run. Its id makes it safe to repeat. */
    private void pay(Pid<Wallet.Message> once, String to, long amount) {
        for (int attempt = 1; ; attempt++) {
            try {
                once.<Long>ask(reply -> new Wallet.Pay(to, amount, reply));
                return;
            } catch (AskException e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                repeated.increment();
            }
        }
    }

    /** Returns how many wallets hold exactly what the confirmed payments add up to. */
    long walletsThatAgree() {
        return IntStream.range(0, WALLETS)
                .filter(id -> wallets.get(Integer.toString(id)).<Long>ask(Wallet.Balance::new) == books.get(id))
                .count();
    }

    @Override
    public void close() {
        paying = false;
        callers.forEach(CompletableFuture::join);
    }
}

package dev.troupe.examples.logins;

import dev.troupe.AskException;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.examples.logins.User.Login;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Callers on virtual threads that share out a fixed number of logins, and keep count of what came back. */
final class Clients {
    /** One login in this many first comes with an empty token, which crashes its user's actor. */
    static final int CRASH_EVERY = 9_973; // a prime, so that the crashes spread over the users

    final LongAdder acknowledged = new LongAdder();
    final LongAdder crashed = new LongAdder();
    final Histogram latencyNanos = new ConcurrentHistogram(TimeUnit.MINUTES.toNanos(5), 3);

    private final AtomicLong next = new AtomicLong();
    private final Entities<Login> users;
    private final int userCount;
    private final long requests;

    Clients(Entities<Login> users, int userCount, long requests) {
        this.users = users;
        this.userCount = userCount;
        this.requests = requests;
    }

    /** Starts the callers. The future completes when all logins are done. */
    CompletableFuture<Void> start(int callers) {
        return CompletableFuture.allOf(
                Stream.generate(() -> CompletableFuture.runAsync(this::call, Thread::startVirtualThread))
                        .limit(callers)
                        .toArray(CompletableFuture<?>[]::new));
    }

    private void call() {
        for (long request = next.getAndIncrement(); request < requests; request = next.getAndIncrement()) {
            Pid<Login> user = users.get("u" + request % userCount);
            long start = System.nanoTime();
            logIn(user, (request + 1) % CRASH_EVERY == 0 ? "" : "secret");
            latencyNanos.recordValue(System.nanoTime() - start);
        }
    }

    private void logIn(Pid<Login> user, String token) {
        try {
            user.<Long>ask(reply -> new Login(token, reply));
            acknowledged.increment();
        } catch (AskException e) {
            if (e.reason() != AskException.Reason.CRASHED) {
                throw e;
            }
            // The caller hears of the crash at once, and the same address reaches the restarted actor.
            crashed.increment();
            logIn(user, "secret");
        }
    }
}

package dev.troupe.examples.logins;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Reply;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/** One user's session count. It needs no lock, and its handler is free to block or throw. */
final class User implements Actor<User.Login> {
    /** Answered with the number of logins since the actor last started. */
    record Login(String token, Reply<Long> reply) {}

    private final Duration lookUpTime;
    private final LongAdder ledger;
    private long logins;

    User(Duration lookUpTime, LongAdder ledger) {
        this.lookUpTime = lookUpTime;
        this.ledger = ledger;
    }

    @Override
    public void receive(Context<Login> ctx, Login login) throws InterruptedException {
        if (login.token().isEmpty()) {
            throw new IllegalArgumentException("The token is empty");
        }
        if (lookUpTime.isPositive()) {
            Thread.sleep(lookUpTime);
        }
        login.reply().send(++logins);
    }

    /** Runs before a restart too, so the ledger misses no login. */
    @Override
    public void stopped(Context<Login> ctx) {
        ledger.add(logins);
    }
}

package dev.troupe.testkit;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Props;
import dev.troupe.Reply;
import java.io.IOException;
import java.time.Duration;

/** The actors that these tests share. */
final class Actors {
    static final Props<Step> STEPS = Props.of(() -> (ctx, step) -> step.run(ctx));
    static final Duration SECOND = Duration.ofSeconds(1);
    static final Duration NEVER = Duration.ofDays(10_000);

    private Actors() {}

    /** A message that says what its receiver does with it. */
    @FunctionalInterface
    interface Step {
        void run(Context<Step> ctx) throws Exception;
    }

    record Ping(Reply<String> reply) implements Step {
        @Override
        public void run(Context<Step> ctx) {
            reply.send("pong");
        }
    }

    record Crash() implements Step {
        @Override
        public void run(Context<Step> ctx) throws IOException {
            throw new IOException("a planned crash");
        }
    }

    record Tell<T>(Probe<T> probe, T message) implements Step {
        @Override
        public void run(Context<Step> ctx) {
            probe.pid().tell(message);
        }
    }

    sealed interface AccountMessage {}

    record Get(Reply<Integer> reply) implements AccountMessage {}

    record Put(int balance, Reply<Void> reply) implements AccountMessage {}

    record Add(int amount, Reply<Void> reply) implements AccountMessage {}

    static final class Account implements Actor<AccountMessage> {
        private int balance;

        @Override
        public void receive(Context<AccountMessage> ctx, AccountMessage message) {
            switch (message) {
                case Get(var reply) -> reply.send(balance);
                case Put(int amount, var reply) -> {
                    balance = amount;
                    reply.send(null);
                }
                case Add(int amount, var reply) -> {
                    balance += amount;
                    reply.send(null);
                }
            }
        }
    }
}

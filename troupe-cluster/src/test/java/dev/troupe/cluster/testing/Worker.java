package dev.troupe.cluster.testing;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;

/** An actor that does what the tests tell it to. Its {@link Desk} shows them what it has seen. */
public final class Worker implements Actor<Worker.Job> {
    public sealed interface Job {}

    public record Note(int number, String text) implements Job {
        public Note(int number) {
            this(number, "");
        }
    }

    public record Where(Reply<String> reply) implements Job {}

    public record Trace(Reply<String> reply) implements Job {}

    public record Self(Reply<Pid<Job>> reply) implements Job {}

    public record Repeat(int count, Reply<String> reply) implements Job {}

    public record Forward(Pid<Job> to, Job job) implements Job {}

    public record Consult(Pid<Job> other, Reply<String> reply) implements Job {}

    public record Keep(Reply<String> reply) implements Job {}

    public record Refuse(Reply<String> reply) implements Job {}

    public record Crash(Reply<String> reply) implements Job {}

    public record Block() implements Job {}

    public static final class Overdrawn extends RuntimeException {
        Overdrawn() {
            super("short by 5");
        }
    }

    public static final class Desk {
        public final Queue<Integer> notes = new ConcurrentLinkedQueue<>();
        public final Queue<Reply<String>> kept = new ConcurrentLinkedQueue<>();
        public final CountDownLatch blocked = new CountDownLatch(1);
        public final CountDownLatch release = new CountDownLatch(1);

        public Worker worker() {
            return new Worker(this);
        }

        public List<Integer> seen() {
            return new ArrayList<>(notes);
        }
    }

    private final Desk desk;

    private Worker(Desk desk) {
        this.desk = desk;
    }

    @Override
    public void receive(Context<Job> ctx, Job job) throws InterruptedException {
        switch (job) {
            case Note(int number, var _) -> desk.notes.add(number);
            case Where(var reply) -> reply.send(ctx.system().name());
            case Trace(var reply) -> reply.send(ctx.traceId());
            case Self(var reply) -> reply.send(ctx.self());
            case Repeat(int count, var reply) -> reply.send("x".repeat(count));
            case Forward(var to, var inner) -> to.tell(inner);
            case Consult(var other, var reply) -> reply.send(other.ask(Where::new));
            case Keep(var reply) -> desk.kept.add(reply);
            case Refuse(var reply) -> reply.fail(new Overdrawn());
            case Crash _ -> throw new IllegalStateException("out of paper");
            case Block() -> {
                desk.blocked.countDown();
                desk.release.await();
            }
        }
    }
}

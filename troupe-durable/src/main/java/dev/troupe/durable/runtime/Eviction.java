package dev.troupe.durable.runtime;

import dev.troupe.core.spi.mail.ActorGroup;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.entity.Entity;
import dev.troupe.durable.memory.MemoryBudget;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Has the entities that have been idle longest leave memory. Any thread may call it, and it never blocks. */
final class Eviction {
    private static final long LEAST_GAP_NANOS = 1_000_000;
    private static final long WHILE_RUNNING_NANOS = 1_000_000_000;
    private static final double START_FRACTION = 0.8;
    private static final double TARGET_FRACTION = 0.7;

    private record Candidate(LocalActor<?> actor, int age, long bytes) {}

    private final Clock clock;
    private final MemoryBudget budget;
    private final List<ActorGroup> types = new CopyOnWriteArrayList<>();
    private final AtomicInteger era = new AtomicInteger();
    private final AtomicLong nextRun;

    Eviction(MailContext mailContext) {
        clock = mailContext.scheduler().timeouts();
        nextRun = new AtomicLong(clock.nanoTime());
        budget = new MemoryBudget(mailContext, this::freeMemoryFor);
    }

    /** Returns the budget that this keeps. */
    MemoryBudget budget() {
        return budget;
    }

    void watch(ActorGroup type) {
        types.add(type);
    }

    /** Returns a number that rises with each entity that starts. Entities age by it, so that no turn reads a clock. */
    int era() {
        return era.get();
    }

    void nextEra() {
        era.incrementAndGet();
    }

    /** Brings one type down to a number of entities, as far as they are idle. */
    void shrink(ActorGroup type, int entities) {
        runThrottled(() -> oldestFirst(List.of(type))
                .limit(Math.max(0, type.size() - entities))
                .forEach(idle -> idle.actor().passivate()));
    }

    /** Frees part of the budget if it is nearly full, from entities of any type. */
    void freeMemory() {
        freeMemoryFor(0);
    }

    /** A large load may not fit a budget that is far from full, so the bytes that it waits for count as used. */
    private void freeMemoryFor(long wantedBytes) {
        if (budget.used() + wantedBytes >= budget.limit() * START_FRACTION) {
            runThrottled(() -> {
                long surplus = budget.used() + wantedBytes - (long) (budget.limit() * TARGET_FRACTION);
                for (Iterator<Candidate> idle = oldestFirst(types).iterator(); surplus > 0 && idle.hasNext(); ) {
                    Candidate next = idle.next();
                    surplus -= next.bytes();
                    next.actor().passivate();
                }
            });
        }
    }

    private Stream<Candidate> oldestFirst(List<ActorGroup> groups) {
        int now = era();
        return groups.stream()
                .flatMap(group -> group.members().stream())
                .filter(actor -> actor.isIdle() && !Entity.of(actor).isBusy())
                .map(actor -> new Candidate(
                        actor,
                        now - Entity.of(actor).lastEra(),
                        Entity.of(actor).memory().bytes()))
                .sorted(Comparator.comparingInt(Candidate::age).reversed());
    }

    /** A run visits every live entity, so runs take at most a third of one thread's time. */
    private void runThrottled(Runnable run) {
        long start = clock.nanoTime();
        long due = nextRun.get();
        if (start - due >= 0 && nextRun.compareAndSet(due, start + WHILE_RUNNING_NANOS)) {
            run.run();
            long end = clock.nanoTime();
            nextRun.set(end + Math.max(LEAST_GAP_NANOS, 2 * (end - start)));
        }
    }
}

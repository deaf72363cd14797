package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.collected;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.spi.thread.Scheduler;
import dev.troupe.fixture.Events;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.Step.Keep;
import dev.troupe.fixture.Step.Ping;
import dev.troupe.fixture.WithSystem;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What has ended becomes unreachable, while the system and the other actors live on. */
class LeakTest extends WithSystem {
    private final List<WeakReference<?>> tracked = new CopyOnWriteArrayList<>();

    private <T> T track(T object) {
        tracked.add(new WeakReference<>(object));
        return object;
    }

    private String trackedKey(String key) {
        return track(String.valueOf(key.toCharArray()));
    }

    private Step trackedMessage() {
        return track(new Events().note("unread"));
    }

    @Test
    void anIdleActorKeepsNeitherItsLastMessageNorItsLastAnswer() {
        Pid<Step> told = spawn("told");
        Pid<Step> asked = spawn("asked");
        told.tell(trackedMessage());
        asked.ask(reply -> _ -> track(reply).send(track(new Object())), NEVER);

        collected(tracked);
        sync(told);
        sync(asked);
    }

    @Test
    void aTopicIsKeptOnlyWhileItHasASubscriber() {
        Pid<Step> entity = system.entities("rooms", _ -> Step.PROPS).get("a");
        system.topic("kept", Step.class).subscribe(entity);
        track(system.topic("left", Step.class)).subscribe(entity);
        system.topic("left", Step.class).unsubscribe(entity);
        collected(tracked);

        system.topic("kept", Step.class).publish(events.note("heard"));
        sync(entity);
        assertThat(system.stats().deadLetters()).isZero();
        eventually(() -> system.stats().handled() == 2);
    }

    @Test
    void aRestartDropsTheOldInstanceAndAPidDoesNotKeepAStoppedOne() {
        Pid<Step> pid = system.spawn(() -> track(new Step.Runner()));
        pid.tell(ctx -> ctx.become(track(new Step.Runner())));
        pid.tell(new Crash());
        sync(pid);
        done(system.stop(pid));

        collected(tracked);
        assertThat(pid.tell(Step.NOTHING)).isFalse();
    }

    @Test
    void aStoppedActorIsKeptByNeitherParentWatcherWatchedNorTopic() {
        Pid<Step> survivor = spawn("survivor");
        Topic<Step> topic = system.topic("topic", Step.class);
        run(survivor, ctx -> {
            for (Pid<Step> pid : List.of(
                    ctx.spawn(Step.PROPS),
                    ctx.spawn("named", Step.PROPS.platformThread()),
                    ctx.pool("pool", Pool.roundRobin(1, Step.PROPS)),
                    system.spawn(Step.PROPS),
                    system.spawn("top", Step.PROPS))) {
                ctx.watch(track(pid), _ -> events.note("stopped"));
                topic.subscribe(pid);
                pid.tell(last -> {
                    last.watch(survivor, _ -> Step.NOTHING);
                    last.after("timer", NEVER, Step.NOTHING);
                    last.stop();
                });
            }
        });
        events.next(5);
        topic.publish(Step.NOTHING); // which is when a topic notices that a pool has gone

        collected(tracked);
    }

    @Test
    void aQuietTopicDoesNotKeepAStoppedSubscriber() {
        Topic<Step> topic = system.topic("topic", Step.class);
        topic.subscribe(track(system.spawn(Step.PROPS)));
        topic.publish(Context::stop);

        collected(tracked);
    }

    @Test
    void endedAsksAreKeptByNeitherTheirHolderNorTheirTimeouts() {
        Pid<Step> pid = spawn("a");
        done(track(pid.<Object>askAsync(reply -> _ -> reply.send(track(new Object())), NEVER)));
        var replies = new ConcurrentLinkedQueue<Reply<Object>>();
        for (int i = 0; i < 100; i++) {
            track(pid.<Object>askAsync(reply -> _ -> replies.add(reply), NEVER));
        }
        sync(pid);
        replies.forEach(reply -> reply.send(track(new Object())));
        replies.clear();

        collected(tracked);
    }

    @Test
    void anActorThatNeverAnswersDoesNotCollectEndedAsks() {
        Pid<Step> pid = spawn("a");
        for (int i = 0; i < 2_000; i++) {
            var ask = pid.<String>askAsync(reply -> new Keep(track(reply)), NEVER);
            pid.ask(Ping::new);
            ask.cancel(false);
        }

        eventually(() -> {
            System.gc();
            return tracked.stream().filter(reply -> !reply.refersTo(null)).count() < 100;
        });
    }

    @Test
    void cancelledReplacedAndFiredTimersAndEndedPipesAndWatchesAreDropped() {
        Pid<Step> other = spawn("other");
        run(spawn("a"), ctx -> {
            ctx.after(trackedKey("cancelled"), NEVER, trackedMessage());
            ctx.cancel("cancelled");
            ctx.every("replaced", NEVER, trackedMessage());
            ctx.after("replaced", NEVER, Step.NOTHING);
            ctx.after(trackedKey("fired"), SOON, trackedMessage());
            ctx.pipe(trackedKey("piped"), this::trackedMessage, (result, _) -> result);
            Step unwatched = trackedMessage();
            ctx.watch(other, _ -> unwatched);
            ctx.unwatch(other);
        });

        collected(tracked);
    }

    @Test
    void oldDeadLettersAreDropped() {
        Pid<Object> gone = system.spawn(() -> (_, _) -> {});
        done(system.stop(gone));
        var first = new WeakReference<>(sendNew(gone));

        for (int i = 0; i < 1450; i++) {
            sendNew(gone);
        }

        collected(List.of(first));
    }

    private static Object sendNew(Pid<Object> pid) {
        var message = new Object();
        pid.tell(message);
        return message;
    }

    @Test
    void aPassivatedEntityLeavesNothingBehind() {
        Entities<Step> entities = system.entities(
                "e", _ -> track(Props.<Step>of(() -> track(new Step.Runner())).passivateAfter(SOON)));
        IntStream.range(0, 20).forEach(n -> sync(entities.get(track("id" + n))));

        collected(tracked);
        sync(entities.get("id0"));
    }

    @Test
    void aClosedSystemIsCollectedThoughThisThreadUsedIt() {
        useAndClose(track(ActorSystem.create("short")));
        collected(tracked);
    }

    private void useAndClose(ActorSystem other) {
        Pid<Step> pid = other.spawn(Step.PROPS);
        other.deadLetters().subscribe(_ -> {});
        pid.tell(ctx -> ctx.every("tick", NEVER, Step.NOTHING));
        pid.askAsync(Keep::new, NEVER);
        run(spawn("neighbour"), _ -> pid.ask(Ping::new));
        other.traced("4bf92f3577b34da6a3ce929d0e0e4736", () -> pid.ask(Ping::new));
        other.close();
    }

    @Test
    void anAbandonedThreadIsCollected() {
        Scheduler scheduler = system.tree.mailContext().scheduler();
        collected(List.of(new WeakReference<>(scheduler.forkAbandonable(scheduler::abandonCurrentThread))));
    }
}

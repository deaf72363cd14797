package dev.troupe;

import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.WithSystem;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the adapters promise beyond the Reactive Streams rules. */
class FlowsTest extends WithSystem {
    /** Emits as many notes as are asked for, on the asking thread, and then completes. */
    private final class Source implements Flow.Subscription {
        final AtomicInteger emitted = new AtomicInteger();
        final CompletableFuture<Void> cancelled = new CompletableFuture<>();
        final Feed<Step> feed;
        final int total;

        Source(Pid<Step> pid, int total) {
            this.total = total;
            feed = Flows.subscriber(pid);
            feed.onSubscribe(this);
        }

        @Override
        public void request(long count) {
            for (long n = 0; n < count && emitted.get() < total; n++) {
                feed.onNext(events.note(emitted.getAndIncrement()));
            }
            if (emitted.get() == total) {
                feed.onComplete();
            }
        }

        @Override
        public void cancel() {
            cancelled.complete(null);
        }
    }

    @Test
    void g5_aFullMailboxSlowsThePublisherAndLosesNothing() {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(10));
        Gate gate = hold(pid);
        var source = new Source(pid, 2000);
        eventually(() -> system.backlog(pid) == 10);
        assertThat(source.emitted).hasValue(256);

        gate.open();

        done(source.feed.done());
        assertThat(events.next(2000)).isEqualTo(IntStream.range(0, 2000).boxed().toList());
    }

    @Test
    void g3_aStoppedActorCancelsTheStreamAndEachItemIsADeadLetter() {
        Pid<Step> pid = spawn("gone");
        done(system.stop(pid));
        var source = new Source(pid, 2000);

        assertThatThrownBy(() -> done(source.feed.done())).hasMessageContaining("/user/gone did not take");
        done(source.cancelled);
        assertThat(system.deadLetters().count()).isEqualTo(source.emitted.get());
    }

    @Test
    void cancellingTheFutureCancelsTheStream() {
        Pid<Step> pid = system.spawn(Step.PROPS.mailbox(10));
        Gate gate = hold(pid);
        var source = new Source(pid, 2000);
        eventually(() -> system.backlog(pid) == 10);

        source.feed.done().cancel(false);

        done(source.cancelled);
        gate.open();
        assertThat(events.next(256)).hasSize(source.emitted.get());
    }

    @Test
    void g10_closingTheSystemEndsAQuietStream() {
        Feed<Step> feed = Flows.subscriber(spawn("idle"));
        try (var source = new SubmissionPublisher<Step>(Runnable::run, 1)) {
            source.subscribe(feed);

            system.close();

            assertThatThrownBy(() -> done(feed.done())).hasMessageContaining("The system has closed");
            assertThat(source.hasSubscribers()).isFalse();
        }
    }

    @Test
    void g3_aSubscriberThatFallsBehindGetsAnErrorInsteadOfAGap() {
        Topic<Integer> topic = system.topic("numbers", Integer.class);
        var subscribed = new CompletableFuture<Flow.Subscription>();
        Flows.publisher(system, topic, 2).subscribe(new Flow.Subscriber<>() {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                subscribed.complete(subscription);
            }

            @Override
            public void onNext(Integer item) {
                events.add(item);
            }

            @Override
            public void onError(Throwable error) {
                events.add(error.getMessage());
            }

            @Override
            public void onComplete() {
                events.add("complete");
            }
        });
        IntStream.range(0, 5).forEach(topic::publish);

        done(subscribed).request(10);

        events.expect(0, 1);
        assertThat(events.next()).asString().contains("fell 2 messages behind");
        deadLetter(2, DeadLetter.Reason.MAILBOX_FULL);
    }
}

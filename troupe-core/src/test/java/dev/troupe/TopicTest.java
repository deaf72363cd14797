package dev.troupe;

import static dev.troupe.fixture.Waits.SOON;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.WithSystem;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopicTest extends WithSystem {
    private final Topic<Step> topic = system.topic("news", Step.class);
    private final Step report = ctx -> events.add(ctx.self().path());

    @Test
    void eachSubscriberGetsOneCopyUntilItUnsubscribes() {
        Pid<Step> a = spawn("a");
        Pid<Step> b = spawn("b");
        topic.publish(report);
        topic.subscribe(a);
        topic.subscribe(a);
        system.topic("news", Step.class).subscribe(b);

        topic.publish(report);
        events.expectInAnyOrder("/user/a", "/user/b");

        topic.unsubscribe(a);
        topic.unsubscribe(a);
        topic.publish(report);
        events.expect("/user/b");
        system.close();
        events.expectNoMore();
        assertThat(system.deadLetters().count()).isZero();
    }

    @Test
    void aFullSubscribersCopyIsADeadLetterAndTheOthersGetTheirs() {
        Pid<Step> full = system.spawn("full", Step.PROPS.mailbox(1));
        fill(full);
        topic.subscribe(full);
        topic.subscribe(spawn("other"));

        topic.publish(report);

        events.expect("/user/other");
        assertThat(deadLetter(report, DeadLetter.Reason.MAILBOX_FULL).target()).isEqualTo("/user/full");
    }

    @Test
    void aSubscriberIsKeptAcrossARestartAndRemovedAtAStop() {
        Pid<Step> pid = spawn("a");
        topic.subscribe(pid);
        pid.tell(new Crash());
        topic.publish(report);
        events.expect("/user/a");

        done(system.stop(pid));
        topic.publish(report);
        topic.subscribe(pid);
        topic.publish(report);

        assertThat(system.deadLetters().count()).isOne();
    }

    @Test
    void anEntityStaysSubscribedWhilePassivated() {
        Pid<Step> pid = system.entities("e", _ -> events.passivating("a", SOON)).get("1");
        run(pid, ctx -> topic.subscribe(ctx.self()));
        events.expect("a1 started", "a1 stopped");
        eventually(() -> system.stats().actors() == 0);

        topic.publish(report);

        events.expect("a1 started", "/user/e/1");
    }

    @Test
    void oneSubscriberSeesOnePublishersOrder() {
        topic.subscribe(spawn("a"));
        IntStream.range(0, 500).forEach(n -> topic.publish(events.note(n)));
        events.expect(IntStream.range(0, 500).boxed().toArray());
    }

    @Test
    void aNameIsAnyTextThatAnIdMayBe() {
        String name = "Ann's room/1\n" + "x".repeat(300);
        system.topic(name, Step.class).subscribe(spawn("a"));

        system.topic(name, Step.class).publish(report);

        events.expect("/user/a");
        assertThat(system.topic("a/b\n", Step.class)).hasToString("Topic[a%2Fb%0A]");
        assertThatThrownBy(() -> system.topic(name, String.class)).hasMessageNotContaining("\n");
        assertThatThrownBy(() -> system.topic("", Step.class)).hasMessage("The name of a topic is empty");
    }
}

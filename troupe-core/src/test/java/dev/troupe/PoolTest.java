package dev.troupe;

import static dev.troupe.fixture.Waits.NEVER;
import static dev.troupe.fixture.Waits.done;
import static dev.troupe.fixture.Waits.eventually;
import static dev.troupe.fixture.Waits.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.core.cell.PoolPlan.Routing;
import dev.troupe.fixture.Gate;
import dev.troupe.fixture.Step;
import dev.troupe.fixture.Step.Crash;
import dev.troupe.fixture.WithSystem;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoolTest extends WithSystem {
    private record Keyed(int key, Reply<Pid<Step>> reply) implements Step {
        @Override
        public void run(Context<Step> ctx) {
            reply.send(ctx.self());
        }
    }

    private Pid<Step> pool(Routing routing, int size, Props<Step> members) {
        return system.pool(
                "pool",
                switch (routing) {
                    case ROUND_ROBIN -> Pool.roundRobin(size, members);
                    case LEAST_LOADED -> Pool.leastLoaded(size, members);
                    case CONSISTENT_HASH ->
                        Pool.consistentHash(size, members, step -> step instanceof Keyed k ? k.key() : 0);
                    case BROADCAST -> Pool.broadcast(size, members);
                });
    }

    private static List<Pid<Step>> takers(Pid<Step> pool, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(key -> pool.<Pid<Step>>ask(reply -> new Keyed(key, reply)))
                .toList();
    }

    @Test
    void roundRobinTakesTurnsAndLeavesOutAStoppedMember() {
        Pid<Step> pool = pool(Routing.ROUND_ROBIN, 3, Step.PROPS);
        List<Pid<Step>> members = takers(pool, 3);
        assertThat(members).doesNotHaveDuplicates().allMatch(pid -> pid.path().startsWith("/user/pool/"));
        assertThat(takers(pool, 3)).isEqualTo(members);

        done(system.stop(members.getFirst()));

        assertThat(takers(pool, 4))
                .containsExactlyInAnyOrder(members.get(1), members.get(2), members.get(1), members.get(2));
    }

    @Test
    void leastLoadedAvoidsBusyMembers() {
        Pid<Step> pool = pool(Routing.LEAST_LOADED, 3, Step.PROPS);
        eventually(system.tree::isAtRest);
        List<Gate> gates = List.of(hold(pool), hold(pool), hold(pool));
        IntStream.range(0, 6).forEach(_ -> pool.tell(events.note("queued")));
        assertThat(system.backlog(pool)).isEqualTo(6);

        gates.getFirst().open();

        events.expect("queued", "queued");
        assertThat(system.backlog(pool)).isEqualTo(4);
        assertThat(Set.copyOf(takers(pool, 20))).hasSize(1);
    }

    @Test
    void consistentHashSpreadsKeysAndMovesOnlyThoseOfAStoppedMember() {
        Pid<Step> pool = pool(Routing.CONSISTENT_HASH, 4, Step.PROPS);
        List<Pid<Step>> before = takers(pool, 400);
        assertThat(takers(pool, 400)).isEqualTo(before);
        assertThat(before.stream()
                        .collect(Collectors.groupingBy(pid -> pid, Collectors.counting()))
                        .values())
                .hasSize(4)
                .allMatch(keys -> keys > 50);

        Pid<Step> stopped = before.getFirst();
        done(system.stop(stopped));

        List<Pid<Step>> after = takers(pool, 400);
        for (int key = 0; key < 400; key++) {
            assertThat(after.get(key).equals(before.get(key)))
                    .isEqualTo(!before.get(key).equals(stopped));
        }
    }

    @Test
    void broadcastReachesAllAndIsTrueOnlyIfAllTookIt() {
        Pid<Step> pool = pool(Routing.BROADCAST, 3, Step.PROPS.mailbox(1).overflow(Overflow.REJECT));
        assertThat(pool.tell(ctx -> events.add(ctx.self()))).isTrue();
        assertThat(events.next(3)).doesNotHaveDuplicates();
        Pid<Step> member = takers(pool, 1).getFirst();
        eventually(() -> system.backlog(pool) == 0);
        fill(member);

        assertThat(pool.tell(events.note("some"))).isFalse();

        events.expect("some", "some");
    }

    @Test
    void aBroadcastAskGetsTheFirstAnswerEvenIfAnotherMemberCrashes() {
        Pid<Step> pool = pool(Routing.BROADCAST, 2, Step.PROPS);
        var first = new AtomicBoolean(true);

        String answer = pool.ask(reply -> ctx -> {
            if (first.getAndSet(false)) {
                new Crash().run(ctx);
            }
            eventually(() -> system.stats().restarted() == 1);
            reply.send("from the survivor");
        });

        assertThat(answer).isEqualTo("from the survivor");
    }

    @ParameterizedTest
    @EnumSource(Routing.class)
    void anAskThatCrashesEveryMemberThatGetsItFails(Routing routing) {
        Pid<Step> pool = pool(routing, 2, Step.PROPS);
        fails(pool.askAsync(_ -> new Crash(), NEVER), AskException.Reason.CRASHED, true);
        sync(pool);
    }

    @ParameterizedTest
    @EnumSource(Routing.class)
    void poisonLetsTheMembersFinishAndThenStopsThePool(Routing routing) {
        Pid<Step> pool = pool(routing, 1, events.lifecycle("member"));
        run(spawn("watcher"), ctx -> ctx.watch(pool, _ -> events.note("pool stopped")));
        Gate gate = hold(pool);
        pool.tell(events.note("queued"));

        var stopped = system.poison(pool);
        fails(ping(pool), AskException.Reason.STOPPED, false);
        gate.open();

        done(stopped);
        events.expect("member1 started", "queued", "member1 stopped", "pool stopped");
    }

    @ParameterizedTest
    @EnumSource(Routing.class)
    void stopGoesAheadOfTheMembersMail(Routing routing) {
        Pid<Step> pool = pool(routing, 1, Step.PROPS);
        Gate gate = hold(pool);
        var queued = ping(pool);

        system.stop(pool);
        assertThat(pool.tell(Step.NOTHING)).isFalse();
        gate.open();

        fails(queued, AskException.Reason.STOPPED, false);
    }

    @Test
    void thePoolStopsWithItsLastMember() {
        Pid<Step> pool = pool(Routing.BROADCAST, 3, Step.PROPS);
        run(spawn("watcher"), ctx -> ctx.watch(pool, _ -> events.note("pool stopped")));

        pool.tell(Context::stop);

        events.expect("pool stopped");
        assertThat(pool.tell(Step.NOTHING)).isFalse();
    }

    @Test
    void aChildPoolStopsWithItsParent() {
        Pid<Step> parent = system.spawn("parent", events.lifecycle("parent"));
        Pid<Step> pool = in(parent, ctx -> ctx.pool("pool", Pool.roundRobin(2, events.lifecycle("member"))));
        assertThat(pool.path()).isEqualTo("/user/parent/pool");
        events.next(3);

        system.stop(parent);

        events.expectInAnyOrder("member1 stopped", "member2 stopped");
        events.expect("parent1 stopped");
    }

    @Test
    void aChildPoolStillWorksAfterAnAllForOneRestart() {
        Pid<Step> parent = spawn("parent");
        Pid<Step> pool = in(parent, ctx -> ctx.pool("pool", Pool.roundRobin(1, events.lifecycle("member"))));
        events.expect("member1 started");

        child(parent, "sibling", Step.PROPS.supervisor(_ -> Decision.restart().allForOne()))
                .tell(new Crash());

        events.expect("member1 stopped", "member2 started");
        sync(pool);
    }
}

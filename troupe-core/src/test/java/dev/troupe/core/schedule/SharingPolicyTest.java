package dev.troupe.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SharingPolicyTest {
    private static final long TICK_NANOS = 1_000_000;
    private static final int TICKS = 2000;

    private final SharingPolicy policy = new SharingPolicy();

    /** Runs a load that takes so many turns in a tick with and without stealing. Returns the share of ticks with it. */
    private double shareOfStealing(long together, long alone) {
        int stealing = 0;
        for (int tick = 0; tick < TICKS; tick++) {
            stealing += policy.stealsBriefTurns() ? 1 : 0;
            policy.sample(policy.stealsBriefTurns() ? together : alone, TICK_NANOS);
        }
        return (double) stealing / TICKS;
    }

    @Test
    void itFollowsWhicheverChoiceIsFasterAsTheLoadChanges() {
        assertThat(shareOfStealing(10_000, 30_000)).isLessThan(0.1);
        assertThat(shareOfStealing(60_000, 30_000)).isGreaterThan(0.85);
        assertThat(shareOfStealing(10_000, 30_000)).isLessThan(0.15);
    }

    @Test
    void aTieGoesToStealing() {
        assertThat(shareOfStealing(30_000, 31_000)).isGreaterThan(0.9);
    }

    @Test
    void slowOrFewTurnsAreNeverHeldBackForATrial() {
        assertThat(shareOfStealing(100, 400)).isOne();
    }
}

package dev.troupe.core.schedule;

/**
 * Decides whether idle workers steal brief turns. That doubles the rate of actors that keep to small groups, and can
 * divide by three the rate of those that all talk to each other, since each message then moves cache lines. No look at a
 * queue tells the two apart, so this now and then tries the other choice and compares the rates of turns.
 *
 * <p>Work that is spread over the cores stays spread when stealing stops, so on many cores a trial changes little, and a
 * tie goes to stealing. The monitor's thread only, apart from {@link #stealsBriefTurns}.
 */
final class SharingPolicy {
    /** At a lower rate in all, the turns are either slow or few, and so worth stealing or cheap to steal. */
    private static final double LEAST_TURNS_PER_NANO = 1.0 / 2_000;

    /** A trial's first samples are left out, since actors take a millisecond or two to gather on one core. */
    private static final int SETTLING_SAMPLES = 2;

    private static final int TRIAL_SAMPLES = SETTLING_SAMPLES + 2;
    private static final int SHORTEST_PERIOD = 8; // so a choice that was misled by a collection is soon undone
    private static final int LONGEST_PERIOD = 128; // so trials of the worse choice take 3% of the time
    private static final double GAIN_THAT_STOPS_STEALING = 1.15; // more than the noise between two samples

    private volatile boolean stealing = true;
    private boolean onTrial;
    private int period = SHORTEST_PERIOD;
    private int samples; // in this trial, or since the last
    private double best; // the highest rate of those that count, since a pause can only lower one
    private double usual; // the same before the trial

    /** Any thread. */
    boolean stealsBriefTurns() {
        return stealing;
    }

    /** Takes the number of turns that all workers have run since the last call. */
    void sample(long turns, long nanos) {
        double rate = (double) turns / nanos;
        samples++;
        if (onTrial) {
            best = samples > SETTLING_SAMPLES ? Math.max(best, rate) : 0;
            if (samples == TRIAL_SAMPLES) {
                endTrial();
            }
            return;
        }
        best = samples > period - (TRIAL_SAMPLES - SETTLING_SAMPLES) ? Math.max(best, rate) : 0;
        if (samples == period) {
            onTrial = best >= LEAST_TURNS_PER_NANO;
            usual = best;
            choose(!onTrial || !stealing);
        }
    }

    private void endTrial() {
        double together = stealing ? best : usual;
        double alone = stealing ? usual : best;
        boolean steals = alone < together * GAIN_THAT_STOPS_STEALING;
        period = steals == stealing ? SHORTEST_PERIOD : Math.min(2 * period, LONGEST_PERIOD);
        onTrial = false;
        choose(steals);
    }

    private void choose(boolean steals) {
        samples = 0;
        if (stealing != steals) {
            stealing = steals;
        }
    }
}

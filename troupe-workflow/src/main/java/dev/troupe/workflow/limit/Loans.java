package dev.troupe.workflow.limit;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;

/**
 * The permits that calls have borrowed from overdue offers. Such a permit is both held and reserved, and the line must count
 * it once, or it would never have room again. No bound depends on this, so it is not stored. Turn owner only.
 */
final class Loans {
    private final LimitTurn turn;
    private final Set<String> held = new HashSet<>();
    private final Queue<Long> lentAt = new ArrayDeque<>();

    Loans(LimitTurn turn) {
        this.turn = turn;
    }

    void add(String ticket) {
        held.add(ticket);
        lentAt.add(turn.now());
    }

    void release(String ticket) {
        held.remove(ticket);
    }

    boolean isEmpty() {
        return held.isEmpty() && countInWindow() == 0;
    }

    int countHeld() {
        return held.size();
    }

    /** Returns how many were lent within the last window of the rate. */
    int countInWindow() {
        while (!lentAt.isEmpty()
                && turn.now() - lentAt.element() >= turn.rules().windowMicros()) {
            lentAt.remove();
        }
        return lentAt.size();
    }
}

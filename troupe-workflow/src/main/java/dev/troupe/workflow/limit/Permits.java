package dev.troupe.workflow.limit;

import dev.troupe.workflow.history.History;
import dev.troupe.workflow.limit.LimitMessage.Rules;
import dev.troupe.workflow.limit.LimitTables.Held;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The permits of a limit that are held, and what they have used of its rate. It stores each change. Turn owner only. */
final class Permits {
    // I1: a permit counts against the rate from its grant until a window after its holder has reported the start.
    //     So however long a grant takes to arrive, no window has more starts than the rate.
    // I2: in a shared store, starts are stored by the database's clock, since the next owner's may differ from
    //     this one's. Each conversion errs towards a later start.
    private final LimitTurn turn;
    private final Map<String, Held> held = new LinkedHashMap<>();
    private final Map<String, Integer> heldByKey = new HashMap<>();
    private final RateWindow starts;
    private final ClockOffset offset;
    private int unstarted;

    /** Loads them. It blocks on the store. */
    Permits(LimitTurn turn) {
        this.turn = turn;
        turn.tables.permits().forEach(this::add);
        offset = ClockOffset.of(turn.node);
        starts = new RateWindow(turn.tables.starts().stream()
                .map(group -> group.shiftedBy(-offset.least()))
                .toList());
    }

    private void add(Held permit) {
        held.put(permit.ticket(), permit);
        heldByKey.merge(permit.key(), 1, Integer::sum);
        unstarted += permit.started() ? 0 : 1;
    }

    /** Returns whether another permit fits beside so many that are reserved. */
    boolean hasRoom(int reserved) {
        return hasRoom(reserved, reserved);
    }

    /** The same, with one number of reservations for the concurrency and one for the rate. */
    boolean hasRoom(int reserved, int reservedStarts) {
        Rules rules = turn.rules();
        starts.expire(turn.now(), rules.windowMicros()).forEach(group -> turn.write(turn.tables.drop(group)));
        return (rules.concurrent() == 0 || held.size() + reserved < rules.concurrent())
                && (rules.rate() == 0 || starts.count() + unstarted + reservedStarts < rules.rate());
    }

    int countWithKey(String key) {
        return heldByKey.getOrDefault(key, 0);
    }

    /** Returns when the rate next has more room, or {@link History#NEVER}. */
    long nextExpiry() {
        return starts.nextExpiry(turn.rules().windowMicros());
    }

    boolean isEmpty() {
        return held.isEmpty();
    }

    boolean has(String ticket) {
        return held.containsKey(ticket);
    }

    List<Held> all() {
        return List.copyOf(held.values());
    }

    /** Gives a waiter a permit. */
    void grant(Waiter waiter, long node) {
        var permit = new Held(waiter.ticket(), waiter.key(), node, turn.rules().rate() == 0);
        add(permit);
        turn.write(turn.tables.hold(permit));
    }

    /** Returns whether a ticket has a permit. That now belongs to this node, which may have joined again since the grant. */
    boolean confirm(String ticket, long node) {
        Held permit = held.get(ticket);
        if (permit != null && permit.node() != node) {
            var moved = new Held(ticket, permit.key(), node, permit.started());
            held.put(ticket, moved);
            turn.write(turn.tables.hold(moved));
        }
        return permit != null;
    }

    void started(String ticket) {
        Held permit = held.get(ticket);
        if (permit != null && !permit.started()) {
            var running = new Held(ticket, permit.key(), permit.node(), true);
            held.put(ticket, running);
            turn.write(turn.tables.hold(running));
            countStart();
        }
    }

    /** Ends a permit, and returns it if it was held. Unless it is known to be unused, its work counts as started. */
    @Nullable
    Held release(String ticket, boolean unused) {
        Held permit = held.remove(ticket);
        if (permit != null) {
            heldByKey.computeIfPresent(permit.key(), (_, count) -> count == 1 ? null : count - 1);
            turn.write(turn.tables.release(ticket));
            if (!permit.started() && unused) {
                unstarted--;
            } else if (!permit.started()) {
                countStart();
            }
        }
        return permit;
    }

    private void countStart() {
        unstarted--;
        turn.write(turn.tables.put(
                starts.add(turn.now(), turn.rules().windowMicros()).shiftedBy(offset.most())));
    }
}

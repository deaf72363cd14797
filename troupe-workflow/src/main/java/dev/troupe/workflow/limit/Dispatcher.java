package dev.troupe.workflow.limit;

import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.limit.LimitMessage.Acquire;
import dev.troupe.workflow.limit.LimitMessage.PageRead;
import dev.troupe.workflow.limit.LimitMessage.Rules;
import dev.troupe.workflow.limit.LimitTables.Held;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a limit's waiters from its {@link WaitingLine} through its {@link Offers} to its {@link Permits}. Turn owner only.
 *
 * <p>A step's run may be on disk, so its permit is first reserved and offered, and then claimed by the attempt's own thread. A
 * call has its thread already, and gets its permit at once. Either way a permit belongs to a node, and ends with that node.
 */
final class Dispatcher {
    // I1: a permit is stored before its holder hears of it, since replies wait for the commit (W7).
    // I2: while anybody waits or holds a permit, the timer is set. Nothing else would load the limit after its node has
    // died.
    private static final long TICK_MICROS = 1_000_000;
    private static final String TIMER = "tick";

    final LimitTurn turn;
    private final Permits permits;
    private final Offers offers;
    private final Map<String, Acquire> calls = new HashMap<>();
    private WaitingLine line;
    private boolean rescanWanted;
    private boolean checkingNodes;
    private long armed = History.NEVER;

    /** Loads a limit, with the front of its line, so that offers are open again before their claims arrive. It blocks. */
    Dispatcher(LimitTurn turn) {
        this.turn = turn;
        permits = new Permits(turn);
        offers = new Offers(turn);
        line = unreadLine(turn, turn.tables.lastPosition(), permits, offers);
        for (WaitingLine.Page page : line.wantedPages()) {
            line.accept(page.key(), page.upTo(), turn.tables.read(page));
        }
    }

    private static WaitingLine unreadLine(LimitTurn turn, long lastPosition, Permits permits, Offers offers) {
        List<String> occupied = Stream.concat(
                        permits.all().stream().map(Held::key),
                        offers.waiters().stream().map(Waiter::key))
                .toList();
        return new WaitingLine(turn.rules().perKey(), lastPosition, occupied);
    }

    // ---- Requests

    void redefine(Rules rules) {
        if (!rules.equals(turn.rules())) {
            rescanWanted |= rules.perKey() != turn.rules().perKey();
            turn.ctx().emit(rules);
        }
    }

    void enqueue(String ticket, String key, String workflow, String run) {
        var waiter = new Waiter(ticket, line.lastPosition() + 1, key, workflow, run, turn.now());
        turn.write(turn.tables.enqueue(waiter));
        line.add(waiter);
    }

    void acquire(Acquire call) {
        if (permits.has(call.ticket())) {
            call.reply().send(true);
        } else if (!call.reply().isDone() && calls.put(call.ticket(), call) == null) {
            enqueue(call.ticket(), call.key(), "", "");
        }
    }

    boolean claim(String ticket, long node) {
        Waiter waiter = offers.remove(ticket);
        if (waiter != null) {
            permits.grant(waiter, node);
        }
        return permits.has(ticket);
    }

    void started(String ticket) {
        permits.started(ticket);
    }

    void release(String ticket) {
        Held permit = permits.release(ticket);
        if (permit != null) {
            line.vacate(permit.key());
        } else {
            leave(ticket);
        }
    }

    /** A waiter that is in memory stays there, and is found to be gone when its turn comes. */
    void leave(String ticket) {
        turn.write(turn.tables.dequeue(ticket));
        vacate(offers.remove(ticket));
        Acquire call = calls.remove(ticket);
        if (call != null) {
            call.reply().send(false);
        }
    }

    void tick() {
        armed = History.NEVER;
        offers.repeat();
        if (!permits.isEmpty() && !checkingNodes) {
            checkingNodes = true;
            turn.pipe(
                    () -> new LimitMessage.NodesGone(turn.tables.goneHolders()),
                    _ -> new LimitMessage.NodesGone(List.of()));
        }
    }

    // ---- Outcomes of piped work

    void pageRead(PageRead page) {
        line.accept(page.key(), page.upTo(), page.waiters());
    }

    void offerEnded(LimitMessage.OfferEnded ended) {
        vacate(offers.ended(ended));
    }

    void probed(LimitMessage.Probed probed) {
        offers.probed(probed);
        rescanWanted |= probed.answered();
    }

    void nodesGone(List<Long> nodes) {
        checkingNodes = false;
        permits.all().stream()
                .filter(permit -> nodes.contains(permit.node()))
                .forEach(permit -> release(permit.ticket()));
    }

    private void vacate(@Nullable Waiter waiter) {
        if (waiter != null) {
            line.vacate(waiter.key());
        }
    }

    // ---- The end of each turn

    /** Gives out what room there is, reads more of the line, and sets the timer. */
    void dispatch() {
        if (rescanWanted && !line.isReading()) {
            rescanWanted = false;
            line = unreadLine(turn, line.lastPosition(), permits, offers);
        }
        if (!rescanWanted && !turn.node.isClosing()) {
            for (Waiter next;
                    offers.size() < Offers.MAX_OPEN
                            && permits.hasRoom(offers.size())
                            && (next = line.poll()) != null; ) {
                if (!admit(next)) {
                    line.vacate(next.key());
                }
            }
            line.wantedPages().forEach(this::read);
        }
        setTimer();
    }

    /** Returns false if the waiter takes no permit. After a rescan, it may have one already. */
    private boolean admit(Waiter waiter) {
        if (offers.has(waiter.ticket()) || permits.has(waiter.ticket()) || offers.isAbsent(waiter.workflow())) {
            return false;
        } else if (!waiter.isCall()) {
            offers.make(waiter);
            return true;
        }
        Acquire call = calls.remove(waiter.ticket());
        if (call == null || call.reply().isDone()) {
            turn.write(turn.tables.dequeue(waiter.ticket()));
            return false;
        }
        permits.grant(waiter, call.node());
        call.reply().send(true);
        return true;
    }

    /** A read that fails comes back as a page of no rows and no extent, and so is asked for again. */
    private void read(WaitingLine.Page page) {
        turn.pipe(
                () -> new PageRead(page.key(), page.upTo(), turn.tables.read(page)),
                _ -> new PageRead(page.key(), page.after(), List.of()));
    }

    private void setTimer() {
        boolean busy = !permits.isEmpty() || offers.needsTicks() || line.isReading() || turn.node.isClosing();
        long due = Math.min(
                busy ? turn.now() + TICK_MICROS : History.NEVER,
                line.hasReady() ? permits.nextExpiry() : History.NEVER);
        if (due < armed) {
            armed = due;
            turn.ctx().at(TIMER, Micros.instant(due), new LimitMessage.Tick());
        }
    }
}

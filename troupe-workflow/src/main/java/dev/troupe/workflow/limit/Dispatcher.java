package dev.troupe.workflow.limit;

import dev.troupe.workflow.history.History;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.limit.LimitMessage.Acquire;
import dev.troupe.workflow.limit.LimitMessage.Exchange;
import dev.troupe.workflow.limit.LimitMessage.PageRead;
import dev.troupe.workflow.limit.LimitMessage.Rules;
import dev.troupe.workflow.limit.LimitMessage.Verdicts;
import dev.troupe.workflow.limit.LimitTables.Held;
import dev.troupe.workflow.step.PermitSource.Request;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a limit's waiters from its {@link WaitingLine} through its {@link Offers} to its {@link Permits}. Turn owner only.
 *
 * <p>A call, and a step whose node has one of the open {@link Requests} for it, get their permits directly. Any other step's run
 * may be on disk, so its permit is first reserved and offered, and then requested by the node that has loaded the run. Either
 * way a permit belongs to a node, and ends with that node.
 *
 * <p>A step may wait for a call, while the steps ahead of that call wait for its place on the node. So the permits of overdue
 * offers are lent to calls. A step that then finds its permit gone keeps its position.
 */
final class Dispatcher {
    // I1: a permit is stored before its holder hears of it, since replies wait for the commit (W7).
    // I2: while anybody waits or holds a permit, the timer is set. Nothing else would load the limit after its node
    //     has died.

    private static final long MOVING_MICROS = 250_000; // a line moves if its last swift grant is no older
    private static final long MAX_OPEN_REQUEST_MICROS = 1_000_000;
    private static final long TICK_MICROS = 1_000_000;
    private static final String TIMER = "tick";

    final LimitTurn turn;
    private final Permits permits;
    private final Offers offers;
    private final Requests requests;
    private final Loans loans;
    private final Map<String, Acquire> calls = new LinkedHashMap<>();
    private WaitingLine line;
    private boolean rescanWanted;
    private boolean checkingNodes;
    private long swiftGrantAt; // the last to a waiter who had not waited long
    private long armed = History.NEVER;

    /** Loads a limit, with the front of its line, so that offers are open again before their claims arrive. It blocks. */
    Dispatcher(LimitTurn turn) {
        this.turn = turn;
        permits = new Permits(turn);
        offers = new Offers(turn);
        requests = new Requests(turn);
        loans = new Loans(turn);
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
        if (!turn.isDefined() || !rules.equals(turn.rules())) {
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
        if (permits.confirm(call.ticket(), call.node())) {
            call.reply().send(true);
        } else if (!call.reply().isDone() && calls.put(call.ticket(), call) == null) {
            enqueue(call.ticket(), call.key(), "", "");
        }
    }

    Verdicts exchange(Exchange exchange) {
        boolean resumed = requests.resume(exchange.node(), exchange.token());
        exchange.started().forEach(permits::started);
        exchange.released().forEach(ticket -> release(ticket, false));
        exchange.unused().forEach(ticket -> release(ticket, true));
        exchange.requests().forEach(request -> receive(request, exchange.node()));
        admitAll();
        boolean moving = Math.abs(turn.now() - swiftGrantAt) <= MOVING_MICROS;
        return requests.answer(
                exchange.node(),
                open -> moving && !exchange.last() && mayStayOpen(open),
                !resumed,
                !line.isShorterThan(moving ? WaitingLine.MAX_READY : 1));
    }

    /** Afterwards the request has a permit, or is open. */
    private void receive(Request request, long node) {
        String ticket = request.ticket();
        Waiter offered = offers.remove(ticket);
        if (offered != null && (!permits.hasRoom(0) || line.isOverbooked(offered.key()))) {
            requests.store(requests.add(offered, node));
            line.putBack(offered);
        } else if (offered != null) {
            turn.write(turn.tables.dequeue(ticket));
            grant(offered, node);
            requests.granted(ticket, node);
        } else if (permits.confirm(ticket, node)) {
            requests.granted(ticket, node);
        } else if (!requests.confirm(ticket, node)) {
            var waiter = new Waiter(
                    ticket, line.lastPosition() + 1, request.key(), request.workflow(), request.run(), turn.now());
            Requests.Open open = requests.add(waiter, node);
            if (rescanWanted || !line.isShorterThan(WaitingLine.MAX_READY)) {
                requests.store(open);
            }
            line.add(waiter);
        }
    }

    /** An open request keeps its run in memory, so it is only for a step that will soon have its turn. */
    private boolean mayStayOpen(Requests.Open open) {
        return !open.stored() && !line.isLimited(open.waiter().key()) && isRecent(open.waiter());
    }

    private boolean isRecent(Waiter waiter) {
        return Math.abs(turn.now() - waiter.since()) < MAX_OPEN_REQUEST_MICROS;
    }

    private void grant(Waiter waiter, long node) {
        permits.grant(waiter, node);
        swiftGrantAt = isRecent(waiter) ? turn.now() : swiftGrantAt;
    }

    private void release(String ticket, boolean unused) {
        Held permit = permits.release(ticket, unused);
        if (permit != null) {
            loans.release(ticket);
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
        requests.forget(nodes);
        permits.all().stream()
                .filter(permit -> nodes.contains(permit.node()))
                .forEach(permit -> release(permit.ticket(), false));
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
            requests.storeAll();
            line = unreadLine(turn, line.lastPosition(), permits, offers);
        }
        admitAll();
        if (isAdmitting()) {
            line.wantedPages().forEach(this::read);
        }
        setTimer();
    }

    private boolean isAdmitting() {
        return !rescanWanted && !turn.node.isClosing();
    }

    private void admitAll() {
        int overdue = loans.isEmpty() ? 0 : offers.size() - offers.timelyKeys().size();
        int lentPermits = Math.min(loans.countHeld(), overdue);
        int lentStarts = Math.min(loans.countInWindow(), overdue);
        for (Waiter next;
                isAdmitting()
                        && offers.size() < Offers.MAX_OPEN
                        && permits.hasRoom(offers.size() - lentPermits, offers.size() - lentStarts)
                        && (next = line.poll()) != null; ) {
            if (!admit(next)) {
                line.vacate(next.key());
            }
        }
        if (isAdmitting() && !calls.isEmpty()) {
            lendToCalls();
        }
    }

    /** Gives calls the room that the line has left. Their waiters stay in memory, and are found to be gone at their turn. */
    private void lendToCalls() {
        List<String> timely = offers.timelyKeys();
        if (timely.size() == offers.size() || !permits.hasRoom(timely.size())) {
            return;
        }
        for (Acquire call : List.copyOf(calls.values())) {
            String key = call.key();
            boolean keyHasRoom = !line.isLimited(key)
                    || permits.countWithKey(key) + Collections.frequency(timely, key)
                            < turn.rules().perKey();
            if (keyHasRoom && admit(new Waiter(call.ticket(), 0, key, "", "", turn.now()))) {
                line.occupy(key);
                loans.add(call.ticket());
                if (!permits.hasRoom(timely.size())) {
                    return;
                }
            }
        }
    }

    /** Returns false if the waiter takes no permit. After a rescan or a repeated request, it may have one already. */
    private boolean admit(Waiter waiter) {
        String ticket = waiter.ticket();
        Requests.Open request = requests.remove(ticket);
        if (request != null) {
            if (request.stored() || !request.waiter().equals(waiter)) {
                turn.write(turn.tables.dequeue(ticket));
            }
            grant(waiter, request.node());
            requests.granted(ticket, request.node());
            return true;
        } else if (!waiter.isCall() && !permits.has(ticket)) {
            return offers.make(waiter);
        }
        turn.write(turn.tables.dequeue(ticket));
        Acquire call = calls.remove(ticket);
        if (call == null || call.reply().isDone()) {
            return false;
        }
        grant(waiter, call.node());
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

package dev.troupe.workflow.limit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The waiters whose nodes are waiting for a verdict. They are granted their permits directly, with no offer to their runs.
 * One that gets its permit soon never has a row: its node repeats the request to the limit's next owner, and its run asks
 * anew after a crash. Turn owner only.
 *
 * <p>A node sends each request once, and every answer gives it a token for its next exchange. If that token does not come
 * back, an answer was lost or the limit was loaded again, and the node is told to repeat its open requests.
 */
final class Requests {
    // I1: between turns, a waiter that has no row is among the ready ones of the WaitingLine, which reads only rows.
    // I2: a node has a token while it has an open request, or a grant that it has not been told of.

    /**
     * A request that has no verdict yet.
     *
     * @param stored whether it has a row in the line
     */
    record Open(Waiter waiter, long node, boolean stored) {}

    /** As a token: the node has no open request. */
    static final long NO_TOKEN = 0;

    private final LimitTurn turn;
    private final Map<String, Open> open = new LinkedHashMap<>();
    private final Map<Long, List<String>> untoldGrants = new HashMap<>(); // by node
    private final Map<Long, Long> tokens = new HashMap<>(); // by node

    Requests(LimitTurn turn) {
        this.turn = turn;
    }

    /** Begins an exchange, and returns whether the node has heard the last answer that it was given. */
    boolean resume(long node, long token) {
        Long expected = tokens.remove(node);
        if (token == (expected == null ? NO_TOKEN : expected)) {
            return true;
        }
        untoldGrants.remove(node); // a repeated request finds its permit
        return false;
    }

    Open add(Waiter waiter, long node) {
        var request = new Open(waiter, node, false);
        open.put(waiter.ticket(), request);
        return request;
    }

    /** Returns whether a request is open. It now belongs to this node, which may have joined again since it asked. */
    boolean confirm(String ticket, long node) {
        return open.computeIfPresent(ticket, (_, old) -> new Open(old.waiter(), node, old.stored())) != null;
    }

    @Nullable
    Open remove(String ticket) {
        return open.remove(ticket);
    }

    /** Keeps a grant for the node's next answer. */
    void granted(String ticket, long node) {
        untoldGrants.computeIfAbsent(node, _ -> new ArrayList<>()).add(ticket);
    }

    /** Ends an exchange. Each of the node's requests that may not stay open gets its row. */
    LimitMessage.Verdicts answer(long node, Predicate<Open> mayStayOpen, boolean repeat, boolean backedUp) {
        var inLine = new ArrayList<String>();
        boolean anyOpen = false;
        for (var each = open.values().iterator(); each.hasNext(); ) {
            Open request = each.next();
            if (request.node() == node && !mayStayOpen.test(request)) {
                writeRow(request);
                each.remove();
                inLine.add(request.waiter().ticket());
            } else {
                anyOpen |= request.node() == node;
            }
        }
        long token = NO_TOKEN;
        List<String> granted = untoldGrants.remove(node);
        if (anyOpen) {
            token = turn.node.mailContext().scheduler().random().nextLong(1, Long.MAX_VALUE);
            tokens.put(node, token);
        }
        return new LimitMessage.Verdicts(granted == null ? List.of() : granted, inLine, token, repeat, backedUp);
    }

    /** Gives a request its row, unless it has one. */
    void store(Open request) {
        writeRow(request);
        open.put(request.waiter().ticket(), new Open(request.waiter(), request.node(), true));
    }

    private void writeRow(Open request) {
        if (!request.stored()) {
            turn.write(turn.tables.enqueue(request.waiter()));
        }
    }

    void storeAll() {
        List.copyOf(open.values()).forEach(this::store);
    }

    /** Forgets the requests of nodes that have died. Their runs decline the offers that follow. */
    void forget(List<Long> nodes) {
        open.values().removeIf(request -> nodes.contains(request.node()));
        nodes.forEach(untoldGrants::remove);
        nodes.forEach(tokens::remove);
    }
}

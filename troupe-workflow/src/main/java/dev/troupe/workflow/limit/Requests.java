package dev.troupe.workflow.limit;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The waiters whose nodes are still asking for them. They are granted their permits directly, with no offer to their runs. One
 * that gets its permit soon never has a row: its node repeats the request to the limit's next owner, and its run asks anew
 * after a crash. Turn owner only.
 */
final class Requests {
    // I1: between turns, a waiter that has no row is among the ready ones of the WaitingLine, which reads only rows.

    /**
     * A request that has no verdict yet.
     *
     * @param stored whether it has a row in the line
     */
    record Open(Waiter waiter, long node, boolean stored) {}

    private final LimitTurn turn;
    private final Map<String, Open> open = new LinkedHashMap<>();

    Requests(LimitTurn turn) {
        this.turn = turn;
    }

    Open add(Waiter waiter, long node) {
        var request = new Open(waiter, node, false);
        open.put(waiter.ticket(), request);
        return request;
    }

    @Nullable
    Open get(String ticket) {
        return open.get(ticket);
    }

    @Nullable
    Open remove(String ticket) {
        return open.remove(ticket);
    }

    /** Gives a request its row, unless it has one. */
    void store(Open request) {
        if (!request.stored()) {
            turn.write(turn.tables.enqueue(request.waiter()));
            open.put(request.waiter().ticket(), new Open(request.waiter(), request.node(), true));
        }
    }

    void storeAll() {
        List.copyOf(open.values()).forEach(this::store);
    }

    /** Forgets the requests of nodes that have died. Their runs decline the offers that follow. */
    void forget(List<Long> nodes) {
        open.values().removeIf(request -> nodes.contains(request.node()));
    }
}

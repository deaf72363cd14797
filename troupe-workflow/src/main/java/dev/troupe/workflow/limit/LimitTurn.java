package dev.troupe.workflow.limit;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.DurableContext;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.TurnExtension;
import dev.troupe.durable.sql.Changes.Change;
import dev.troupe.workflow.history.Micros;
import dev.troupe.workflow.limit.LimitMessage.Rules;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the parts of one limit's entity share: its store, its tables and the current turn. Turn owner only. */
final class LimitTurn {
    final DurableExtension node;
    final String name;
    final LimitTables tables;
    private DurableContext<LimitMessage, Rules, Rules> ctx;
    private TurnExtension extension;
    private long now;
    private long pipes;

    LimitTurn(DurableExtension node, DurableContext<LimitMessage, Rules, Rules> ctx, TurnExtension extension) {
        this.node = node;
        this.ctx = ctx;
        this.extension = extension;
        name = ctx.id();
        tables = new LimitTables(name, node.reads());
        now = Micros.of(ctx.now());
    }

    void begin(DurableContext<LimitMessage, Rules, Rules> context, TurnExtension turn) {
        ctx = context;
        extension = turn;
        now = Micros.of(ctx.now());
    }

    DurableContext<LimitMessage, Rules, Rules> ctx() {
        return ctx;
    }

    Rules rules() {
        return ctx.state();
    }

    /** Returns whether rules have been stored. */
    boolean isDefined() {
        return extension.lastSeq() > 0;
    }

    /** Returns when the turn began, in microseconds. */
    long now() {
        return now;
    }

    void write(Change change) {
        extension.write(change);
    }

    /** Runs work once this turn is stored, so the work sees all rows that have been written so far. */
    void pipe(Callable<LimitMessage> work, Function<Throwable, LimitMessage> ifFailed) {
        var _ = extension.pipeBesideTimers(
                Long.toString(pipes++),
                work,
                (@Nullable LimitMessage result, @Nullable Throwable failure) ->
                        result != null ? result : ifFailed.apply(requireNonNull(failure)));
    }
}

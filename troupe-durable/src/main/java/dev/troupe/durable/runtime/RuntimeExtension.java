package dev.troupe.durable.runtime;

import dev.troupe.core.spi.SystemRuntime;
import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Projection;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.intake.Intake;
import dev.troupe.durable.memory.MemoryBudget;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.spi.DurableExtension;
import dev.troupe.durable.spi.HostedType;
import dev.troupe.durable.spi.NodeLease;
import dev.troupe.durable.sql.Database;
import dev.troupe.durable.sql.Reads;
import java.sql.Connection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The part of a {@link DurableRuntime} that sibling modules see. */
final class RuntimeExtension implements DurableExtension {
    private final DurableRuntime runtime;

    RuntimeExtension(DurableRuntime runtime) {
        this.runtime = runtime;
    }

    @Override
    public Durable durable() {
        return runtime;
    }

    @Override
    public <R extends @Nullable Object, X extends Exception> R joinIfLocksStore(
            Connection transaction, Durable.Work<R, X> work) throws X {
        return runtime.intake.joinIfLocksStore(transaction, work);
    }

    @Override
    public boolean joinsTransaction() {
        return runtime.intake.current() != null;
    }

    @Override
    public void beforeRead(Address entity) {
        runtime.intake.checkWait(entity);
        if (!runtime.intake.awaitCommitted(
                entity, Target.nanos(mailContext().limits().ask(), "timeout"))) {
            throw Intake.undelivered();
        }
    }

    @Override
    public boolean awaitInMail(Address entity) {
        return runtime.intake.awaitInMail(
                entity, Target.nanos(mailContext().limits().ask(), "timeout"));
    }

    @Override
    public SystemRuntime systemRuntime() {
        return runtime.systemRuntime;
    }

    @Override
    public MailContext mailContext() {
        return runtime.node.mailContext();
    }

    @Override
    public long awaitEvents(Address entity, long lastSeq, long timeoutNanos) {
        return runtime.journals
                .await(entity, tail -> tail.lastSeq() != lastSeq, timeoutNanos)
                .lastSeq();
    }

    @Override
    public List<Projection> projections() {
        return runtime.projections.all();
    }

    @Override
    public Database database() {
        return runtime.database;
    }

    @Override
    public Reads reads() {
        return runtime.node.reader().impatient();
    }

    @Override
    public References references() {
        return runtime.node.references();
    }

    @Override
    public Throwable asSeenRemotely(Throwable cause) {
        return runtime.types.placement().asSeenRemotely(cause);
    }

    @Override
    public NodeLease lease() {
        return runtime.node.lease();
    }

    @Override
    public long horizon() {
        return runtime.node.committer().horizon();
    }

    @Override
    public void heardOf(long commit) {
        runtime.node.committer().heardOf(commit);
    }

    @Override
    public List<HostedType> hosts() {
        return List.copyOf(runtime.types.hosts());
    }

    @Override
    public DurablePid<Object> pid(Address address, @Nullable String messageId, Supplier<Codec<Object>> messages) {
        return runtime.pid(address, messageId, messages);
    }

    @Override
    public CrashGuard crashGuard() {
        return runtime.suspects;
    }

    @Override
    public MemoryBudget memoryBudget() {
        return runtime.eviction.budget();
    }

    @Override
    public void afterEachHandler(Consumer<Object> action) {
        runtime.afterHandler = action;
    }

    @Override
    public boolean isStarted() {
        return runtime.isStarted();
    }

    @Override
    public boolean isClosing() {
        return runtime.isClosing();
    }

    @Override
    public boolean isDrained() {
        return runtime.closing.isDrained();
    }

    @Override
    public void close() {
        runtime.close();
    }
}

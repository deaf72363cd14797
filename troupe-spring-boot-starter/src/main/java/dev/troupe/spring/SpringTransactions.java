package dev.troupe.spring;

import dev.troupe.durable.Durable;
import dev.troupe.durable.OpenTransaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells each {@code Durable} bean which of Spring's transactions the calling thread has open (D10).
 *
 * <p>It listens to the transaction manager beans, because Spring's own thread state cannot tell. A connection stays bound
 * to the thread during after-commit callbacks, and one is also bound for JDBC calls that run outside any transaction. What
 * Troupe wrote through either would never be committed.
 */
final class SpringTransactions implements BeanPostProcessor, TransactionExecutionListener {
    /** The transactions that this thread has begun and not ended, outermost first. Some may be suspended. */
    @SuppressWarnings("ThreadLocalUsage") // one per application context, and it is removed when it is empty
    private final ThreadLocal<@Nullable List<Transaction>> begun = new ThreadLocal<>();

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager) {
            manager.addListener(this);
        } else if (bean instanceof Durable durable) {
            durable.joinTransactions(this::open);
        }
        return bean;
    }

    @Override
    public void afterBegin(TransactionExecution execution, @Nullable Throwable failure) {
        if (failure != null
                || !execution.isNewTransaction()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return;
        }
        // Beginning has suspended all that was bound outside a transaction, so a connection that is not known
        // is its own.
        TransactionSynchronizationManager.getResourceMap().forEach((key, resource) -> {
            if (resource instanceof ConnectionHolder holder
                    && begun().stream().noneMatch(outer -> outer.holder.equals(holder))) {
                var transaction = new Transaction(key, holder, !execution.isReadOnly());
                TransactionSynchronizationManager.registerSynchronization(transaction);
                begun.set(
                        Stream.concat(begun().stream(), Stream.of(transaction)).toList());
            }
        });
    }

    private List<Transaction> begun() {
        List<Transaction> transactions = begun.get();
        return transactions == null ? List.of() : transactions;
    }

    private List<OpenTransaction> open() {
        return begun().reversed().stream()
                .filter(Transaction::canBeJoined)
                .<OpenTransaction>map(transaction -> transaction)
                .toList();
    }

    /** Only its own thread uses it. */
    private final class Transaction implements OpenTransaction, TransactionSynchronization {
        private final Object key;
        private final ConnectionHolder holder;
        private final boolean writable;
        private final List<Runnable> atEnd = new ArrayList<>();

        Transaction(Object key, ConnectionHolder holder, boolean writable) {
            this.key = key;
            this.holder = holder;
            this.writable = writable;
        }

        /** A suspended transaction's connection is not bound to the thread. */
        boolean canBeJoined() {
            return writable && holder.equals(TransactionSynchronizationManager.getResource(key));
        }

        @Override
        public Connection connection() {
            return holder.getConnection();
        }

        @Override
        public void afterCompletion(Runnable action) {
            atEnd.add(action);
        }

        /** It must have ended before the application's own callbacks run. */
        @Override
        public int getOrder() {
            return Ordered.HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            end();
        }

        @Override
        public void afterCompletion(int status) {
            end();
        }

        private void end() {
            List<Transaction> others =
                    begun().stream().filter(other -> !other.equals(this)).toList();
            if (others.isEmpty()) {
                begun.remove();
            } else {
                begun.set(others);
            }
            List<Runnable> actions = List.copyOf(atEnd);
            atEnd.clear();
            actions.forEach(Runnable::run);
        }
    }
}

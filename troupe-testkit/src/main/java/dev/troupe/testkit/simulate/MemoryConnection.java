package dev.troupe.testkit.simulate;

import static java.util.Objects.requireNonNull;

import dev.troupe.durable.StoreException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An application's JDBC connection to a {@link MemoryDatabase}. Its statements run on the one real connection, and it begins
 * and ends its transactions there with SQL. It fails whenever its process cannot reach the store. One thread uses it at a time.
 */
final class MemoryConnection {
    private record NumberedSavepoint(int number) implements Savepoint {
        @Override
        public int getSavepointId() {
            return number;
        }

        @Override
        public String getSavepointName() {
            return "savepoint_" + number;
        }
    }

    private interface Call {
        @Nullable
        Object run() throws SQLException;
    }

    /** Carries an {@link SQLException} through code that takes a {@link Supplier}. */
    private static final class Refused extends RuntimeException {
        Refused(SQLException cause) {
            super(cause);
        }
    }

    final Connection proxy = proxy(Connection.class, (_, method, arguments) -> onConnection(method, arguments));

    private final ForwardingDatabase process;
    private final MemoryDatabase memory;
    private final Set<Statement> statements = ConcurrentHashMap.newKeySet(); // the open ones
    private volatile boolean lost; // its transaction was rolled back by someone else
    private boolean autoCommit = true;
    private boolean closed;
    private int savepoints;

    MemoryConnection(ForwardingDatabase process, MemoryDatabase memory) {
        this.process = process;
        this.memory = memory;
    }

    /** Returns a proxy that is equal only to itself. */
    @SuppressWarnings("ReferenceEquality")
    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> switch (method.getName()) {
                    case "equals" -> self == arguments[0];
                    case "hashCode" -> System.identityHashCode(self);
                    case "toString" -> "a " + type.getSimpleName() + " of the store in memory";
                    default -> handler.invoke(self, method, arguments == null ? new Object[0] : arguments);
                }));
    }

    /** Returns whether its process has been killed. */
    boolean isOrphaned() {
        return process.isKilled();
    }

    /** Prepares for a rollback by someone else. SQLite cannot end a transaction while a write's result is still open. */
    void markLost() {
        lost = true;
        for (Statement statement : List.copyOf(statements)) {
            try {
                statement.close();
            } catch (SQLException e) {
                throw new StoreException("Cannot close " + statement, e);
            }
        }
        statements.clear();
    }

    private @Nullable Object onConnection(Method method, Object[] arguments) throws SQLException {
        return switch (method.getName()) {
            case "isWrapperFor" -> arguments[0] == MemoryDatabase.class || arguments[0] == Connection.class;
            case "unwrap" -> arguments[0] == MemoryDatabase.class ? memory : ((Class<?>) arguments[0]).cast(proxy);
            case "isClosed" -> closed;
            case "isValid" -> !closed && !isOrphaned();
            case "getAutoCommit" -> autoCommit;
            case "setReadOnly", "setTransactionIsolation", "setNetworkTimeout" -> null; // transactions never overlap
            case "setAutoCommit" -> {
                if ((Boolean) arguments[0] && !autoCommit) {
                    commit();
                }
                autoCommit = (Boolean) arguments[0];
                yield null;
            }
            case "commit" -> commit();
            case "close", "abort" -> {
                closed = true;
                yield rollBack();
            }
            case "rollback" -> arguments.length == 0 ? rollBack() : onSavepoint("ROLLBACK TO ", arguments[0]);
            case "setSavepoint" -> onSavepoint("SAVEPOINT ", new NumberedSavepoint(++savepoints));
            case "releaseSavepoint" -> onSavepoint("RELEASE ", arguments[0]);
            case "createStatement", "prepareStatement" -> {
                Object statement = requireNonNull(locally(() -> invoke(memory.connection(), method, arguments)));
                statements.add((Statement) statement);
                yield proxy(method.getReturnType(), (_, called, values) -> onStatement(statement, called, values));
            }
            default -> invoke(memory.connection(), method, arguments);
        };
    }

    private @Nullable Object onStatement(Object statement, Method method, Object[] arguments) throws SQLException {
        if (method.getName().startsWith("execute")) {
            return inTransaction(() -> invoke(statement, method, arguments));
        } else if (method.getName().equals("close")) {
            statements.remove(statement);
        } else if (lost) {
            throw rolledBack();
        }
        return method.getName().equals("getConnection") ? proxy : invoke(statement, method, arguments);
    }

    private Object onSavepoint(String verb, Object savepoint) throws SQLException {
        if (autoCommit) {
            throw new SQLException("A connection in autocommit has no savepoints");
        }
        var _ = inTransaction(() -> {
            try (Statement statement = memory.connection().createStatement()) {
                return statement.execute(verb + ((Savepoint) savepoint).getSavepointName());
            }
        });
        return savepoint;
    }

    private @Nullable Object commit() throws SQLException {
        return remotely(() -> {
            memory.end(this, "COMMIT");
            return null;
        });
    }

    private @Nullable Object rollBack() {
        memory.end(this, "ROLLBACK");
        lost = false;
        return null;
    }

    private @Nullable Object inTransaction(Call call) throws SQLException {
        return remotely(() -> {
            if (!autoCommit) {
                memory.begin(this);
            }
            return call.run();
        });
    }

    /** Makes a call as one of the process's accesses to the store, around which faults and other threads may come. */
    private @Nullable Object remotely(Call call) throws SQLException {
        return checked(() -> process.<@Nullable Object>access(() -> whenFree(call)));
    }

    private @Nullable Object locally(Call call) throws SQLException {
        return checked(() -> whenFree(call));
    }

    private @Nullable Object whenFree(Call call) {
        return memory.<@Nullable Object>whenFree(this, () -> {
            try {
                if (closed) {
                    throw new SQLException("The connection is closed", "08003");
                } else if (isOrphaned()) {
                    throw new SQLException("The connection's process was killed", "08006");
                } else if (lost) {
                    throw rolledBack();
                }
                return call.run();
            } catch (SQLException e) {
                throw new Refused(e);
            }
        });
    }

    private static SQLException rolledBack() {
        return new SQLException("The simulated database has rolled the transaction back", "40001");
    }

    private static @Nullable Object checked(Supplier<@Nullable Object> work) throws SQLException {
        try {
            return work.get();
        } catch (Refused e) {
            throw (SQLException) requireNonNull(e.getCause());
        } catch (StoreException e) {
            throw new SQLException(e.getMessage(), e);
        }
    }

    private static @Nullable Object invoke(Object target, Method method, Object[] arguments) throws SQLException {
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException e) {
            Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
            throw cause instanceof SQLException refused ? refused : new SQLException(cause);
        }
    }
}

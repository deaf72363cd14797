package dev.troupe.durable.spi;

/** The cause of a failed ask to an entity type that no node runs. The request did not run. */
public final class UnregisteredTypeException extends IllegalStateException {
    /** Creates the exception. */
    public UnregisteredTypeException(String message) {
        super(message);
    }
}

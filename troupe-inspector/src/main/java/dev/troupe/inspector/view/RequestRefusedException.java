package dev.troupe.inspector.view;

/** A request that gets an error. Its message may be shown whatever the settings are. */
public final class RequestRefusedException extends RuntimeException {
    private final int status;

    /** Creates it with an HTTP status. */
    public RequestRefusedException(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    /** Returns the HTTP status. */
    public int status() {
        return status;
    }
}

package dev.troupe.durable;

/**
 * An index cannot answer yet, since it may lack entities (<a href="{@docRoot}/index.html#D12">D12</a>). It is being
 * filled, or a node runs the type without declaring it. The message says which. See {@link DurableEntities#awaitIndex}.
 */
public final class IndexIncompleteException extends IllegalStateException {
    /** Creates the exception. */
    public IndexIncompleteException(String message) {
        super(message);
    }
}

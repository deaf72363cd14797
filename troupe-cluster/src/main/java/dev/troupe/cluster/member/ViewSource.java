package dev.troupe.cluster.member;

/** The source of views. No method blocks. */
public interface ViewSource {
    /** Returns the latest view. */
    View current();

    /** Returns how many reads have begun. A view with a higher number shows all that was committed before this call. */
    long begun();

    /** Has the tables read soon, because another node may have changed them. */
    void expectChange();

    /** Returns whether the latest view was read after the last call of {@link #expectChange}. */
    boolean showsExpectedChanges();

    /** Has the tables read soon. */
    void refresh();
}

import org.jspecify.annotations.NullMarked;

/** Typed, supervised actors whose handlers are plain blocking Java. Start at {@code ActorSystem}. */
@NullMarked
module dev.troupe {
    requires transitive org.jspecify;
    requires org.slf4j;

    exports dev.troupe;
}

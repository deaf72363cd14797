package dev.troupe;

/**
 * Actors of one type, addressed by id. An entity is started by its first message, and again by the first message after
 * it was passivated or stopped.
 *
 * <!-- given: ActorSystem system; Props<String> cartProps(String id); -->
 * {@snippet :
 * Entities<String> carts = system.entities("carts", id -> cartProps(id).passivateAfter(Duration.ofMinutes(30)));
 * carts.get("ada").tell("tea");   // starts /user/carts/ada if it is not running
 * }
 *
 * @param <T> the messages that the entities take
 */
public interface Entities<T> {
    /**
     * Returns the address of an entity, without starting it and without blocking.
     *
     * @throws IllegalArgumentException if the id is empty
     */
    Pid<T> get(String id);
}

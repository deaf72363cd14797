package dev.troupe.core.cell;

import dev.troupe.core.mailbox.ActorSettings;
import dev.troupe.core.schedule.BlockingProfile;
import dev.troupe.core.schedule.TaskExecutor;
import dev.troupe.core.spi.mail.MailContext;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the actors from one class of factory have in common. For a lambda, that is one place in the source. */
final class FactoryProfile {
    private static final ClassValue<Boolean> HAS_FIELDS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return Arrays.stream(type.getDeclaredFields()).anyMatch(field -> !Modifier.isStatic(field.getModifiers()))
                    || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
    };

    // A factory that shares its object does so from the start, and a write per spawn halves the rate of spawns.
    private static final int CHECKED_INSTANCES = 1000;

    private final BlockingProfile blockingProfile = new BlockingProfile();

    private final AtomicReference<@Nullable Object> lastInstance = new AtomicReference<>();

    // All are racy on purpose: a miss costs a few bytes, or one more check.
    private @Nullable ActorSettings lastSettings;
    private @Nullable Class<?> lastClass;
    private int checksLeft = CHECKED_INSTANCES;

    /** Returns the settings for an actor, shared with the last one if they are the same. */
    ActorSettings settings(
            PropsDefinition<?> definition,
            MailContext mailContext,
            @Nullable TaskExecutor dedicated,
            @Nullable Object attachment) {
        var settings = new ActorSettings(
                mailContext,
                definition.capacity(),
                definition.overflow(),
                definition.supervisor(),
                definition.idleNanos(),
                blockingProfile,
                dedicated,
                attachment);
        if (attachment != null) {
            return settings; // it is one actor's own, and must not outlive that actor here
        }
        ActorSettings last = lastSettings;
        if (last != null && last.equals(settings)) {
            return last;
        }
        lastSettings = settings;
        return settings;
    }

    /** Returns false if the object has state, and is the actor's previous instance or the last one made for another. */
    @SuppressWarnings("ReferenceEquality")
    boolean isNew(Object instance, @Nullable Object previous) {
        if (lastClass != instance.getClass()) {
            lastClass = instance.getClass();
        }
        boolean repeated = instance == previous || instance == lastInstance.get();
        if (!repeated && checksLeft > 0) {
            checksLeft--;
            repeated = instance == lastInstance.getAndSet(instance);
        }
        return !repeated || !HAS_FIELDS.get(instance.getClass());
    }

    /**
     * Returns the class that stands for an actor that has no instance now: the last one made, or else the factory's.
     */
    Class<?> lastClass(Supplier<?> factory) {
        Class<?> last = lastClass;
        return last != null ? last : factory.getClass();
    }

    @SuppressWarnings("ReferenceEquality")
    void forget(Object instance) {
        if (lastInstance.get() == instance) {
            lastInstance.compareAndSet(instance, null);
        }
    }
}

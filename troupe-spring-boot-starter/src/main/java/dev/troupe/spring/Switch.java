package dev.troupe.spring;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Holds if a property binds to true. Boot's own condition compares text, and so silently takes "yes" for false. */
abstract class Switch implements Condition {
    static final class Cluster extends Switch {
        Cluster() {
            super("troupe.cluster.enabled");
        }
    }

    static final class Inspector extends Switch {
        Inspector() {
            super("troupe.inspector.enabled");
        }
    }

    private final String property;

    private Switch(String property) {
        this.property = property;
    }

    @Override
    public final boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return Boolean.TRUE.equals(Binder.get(context.getEnvironment())
                .bind(property, Boolean.class)
                .orElse(false));
    }
}

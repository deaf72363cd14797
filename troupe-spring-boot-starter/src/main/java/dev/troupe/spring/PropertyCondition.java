package dev.troupe.spring;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Holds if a property binds to true. Boot's own condition compares text, and so silently takes "yes" for false. */
abstract class PropertyCondition implements Condition {
    static final class ClusterEnabled extends PropertyCondition {
        ClusterEnabled() {
            super("troupe.cluster.enabled");
        }
    }

    static final class InspectorEnabled extends PropertyCondition {
        InspectorEnabled() {
            super("troupe.inspector.enabled");
        }
    }

    static final class Verify extends PropertyCondition {
        Verify() {
            super("troupe.verify");
        }
    }

    private final String property;

    private PropertyCondition(String property) {
        this.property = property;
    }

    @Override
    public final boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return holdsIn(context.getEnvironment());
    }

    final boolean holdsIn(Environment environment) {
        return Boolean.TRUE.equals(
                Binder.get(environment).bind(property, Boolean.class).orElse(false));
    }
}

package dev.troupe.spring;

import dev.troupe.ActorSystem;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

/**
 * Provides an {@link ActorSystem} and {@link SpringActors}, and by the {@code troupe.*} properties a {@code Durable}, a
 * {@code Cluster} and an {@code Inspector}. An application's own bean of any of these types takes its place.
 */
@AutoConfiguration
@EnableConfigurationProperties(TroupeProperties.class)
@Import({
    ClusterConfiguration.class,
    DurableConfiguration.class,
    HealthConfiguration.class,
    InspectorConfiguration.class,
    TelemetryConfiguration.class
})
@SuppressWarnings("exports") // only Spring reads these annotations; the class is public so that it can be excluded
public final class TroupeAutoConfiguration {
    private final TroupeProperties properties;
    private final ApplicationContext context;

    TroupeAutoConfiguration(TroupeProperties properties, ApplicationContext context) {
        this.properties = properties;
        this.context = context;
        needs(properties.cluster().enabled(), "troupe.cluster.enabled", "cluster", "Cluster");
        needs(properties.store().type() != null, "troupe.store.type", "durable", "Durable");
        needs(properties.verify(), "troupe.verify", "durable", "Durable");
        needs(properties.inspector().enabled(), "troupe.inspector.enabled", "inspector", "Inspector");
        if (properties.store().type() != TroupeProperties.StoreType.SQLITE) {
            new Property("troupe.store.file").forbid(properties.store().file(), "it needs troupe.store.type=sqlite");
        }
        if (properties.store().type() != TroupeProperties.StoreType.POSTGRES) {
            new Property("troupe.store.url").forbid(properties.store().url(), "it needs troupe.store.type=postgres");
        }
    }

    private void needs(boolean wanted, String property, String module, String entry) {
        if (wanted && !ClassUtils.isPresent("dev.troupe." + module + "." + entry, context.getClassLoader())) {
            throw new Property(property).invalid("it needs the dependency dev.troupe:troupe-" + module);
        }
    }

    @Bean
    @ConditionalOnMissingBean
    ActorSystem actorSystem() {
        String application = context.getEnvironment().getProperty("spring.application.name", "");
        String fallback = application.isBlank() ? "application" : application.replaceAll("[^\\w.-]+", "-");
        ActorSystem.Builder builder = new Property("troupe.name")
                .use(() -> ActorSystem.builder(Objects.requireNonNullElse(properties.name(), fallback)));
        new Property("troupe.ask-timeout").apply(properties.askTimeout(), builder::askTimeout);
        new Property("troupe.close-timeout").apply(properties.closeTimeout(), builder::closeTimeout);
        new Property("troupe.stuck-after").apply(properties.stuckAfter(), builder::stuckAfter);
        return builder.addCarriers(properties.addCarriers()).build();
    }

    @Bean
    @ConditionalOnMissingBean
    SpringActors springActors() {
        return new SpringActors(context.getAutowireCapableBeanFactory());
    }

    @Bean
    SystemLifecycle troupeLifecycle(
            ActorSystem system, SpringActors actors, ObjectProvider<SystemLifecycle.Step> steps) {
        return new SystemLifecycle(system, actors, steps.orderedStream().toList());
    }
}

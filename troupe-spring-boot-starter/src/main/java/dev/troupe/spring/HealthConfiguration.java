package dev.troupe.spring;

import dev.troupe.ActorSystem;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicators. They do no I/O and visit no actor, so they answer at once whatever is wrong. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class HealthConfiguration {
    /** For a liveness probe: it is down only for what a restart would cure, and so not for a database outage (G11). */
    @Bean
    @ConditionalOnEnabledHealthIndicator("troupe-liveness")
    @ConditionalOnMissingBean(name = "troupeLivenessHealthIndicator")
    HealthIndicator troupeLivenessHealthIndicator(ActorSystem system) {
        return () -> {
            List<String> problems = system.livenessProblems();
            return (problems.isEmpty() ? Health.up() : Health.down().withDetail("problems", problems)).build();
        };
    }

    /** For a readiness probe. */
    @Bean
    @ConditionalOnEnabledHealthIndicator("troupe")
    @ConditionalOnMissingBean(name = "troupeHealthIndicator")
    HealthIndicator troupeHealthIndicator(ActorSystem system, ObjectProvider<HealthPart> optional) {
        List<HealthPart> parts = optional.orderedStream().toList();
        return () -> {
            Health.Builder health = Health.up()
                    .withDetail("system", system.name())
                    .withDetail("deadLetters", system.deadLetters().count());
            for (HealthPart part : parts) {
                if (!part.check(health::withDetail)) {
                    health.down();
                }
            }
            return (system.isClosed() ? health.outOfService() : health).build();
        };
    }
}

package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.telemetry.ActorFlightEvents;
import dev.troupe.telemetry.ActorLogContext;
import dev.troupe.telemetry.ActorMetrics;
import dev.troupe.telemetry.ActorTracing;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Attaches each kind of telemetry whose library the application has. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(ActorLogContext.class)
final class TelemetryConfiguration {
    @Bean
    @Lazy(false)
    InitializingBean troupeLogContext(ActorSystem system, TroupeProperties properties) {
        return () -> {
            if (properties.telemetry().logContext()) {
                ActorLogContext.attach(system);
            }
        };
    }

    @Bean
    @Lazy(false)
    @ConditionalOnClass(name = "jdk.jfr.FlightRecorder")
    InitializingBean troupeFlightEvents(ActorSystem system, TroupeProperties properties) {
        return () -> {
            if (properties.telemetry().flightEvents()) {
                ActorFlightEvents.attach(system);
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static final class Metrics {
        @Bean
        MeterBinder troupeMetrics(ActorSystem system, TroupeProperties properties) {
            return registry -> {
                if (properties.telemetry().metrics()) {
                    ActorMetrics.attach(system, registry);
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(OpenTelemetry.class)
    static final class Tracing {
        @Bean
        @Lazy(false)
        InitializingBean troupeTracing(
                ActorSystem system, TroupeProperties properties, ObjectProvider<OpenTelemetry> beans) {
            return () -> {
                if (properties.telemetry().tracing()) {
                    beans.ifAvailable(openTelemetry -> ActorTracing.attach(system, openTelemetry));
                }
            };
        }
    }
}

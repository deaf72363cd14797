package dev.troupe.spring;

import dev.troupe.ActorSystem;
import dev.troupe.inspector.Inspector;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The live web page. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Inspector.class)
@Conditional(PropertyCondition.InspectorEnabled.class)
final class InspectorConfiguration {
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean
    Inspector inspector(ActorSystem system, TroupeProperties properties) {
        TroupeProperties.Inspection page = properties.inspector();
        InetAddress host = Objects.requireNonNullElse(page.address(), InetAddress.getLoopbackAddress());
        Inspector.Builder builder = Inspector.builder(system).showContents(page.showContents());
        var token = new Property("troupe.inspector.token");
        token.apply(page.token(), builder::token);
        new Property("troupe.inspector.action-token").apply(page.actionToken(), builder::actionToken);
        new Property("troupe.inspector.port")
                .apply(page.port(), port -> builder.address(new InetSocketAddress(host, port)));
        new Property("troupe.inspector.allowed-hosts")
                .apply(page.allowedHosts(), hosts -> hosts.forEach(builder::allowHost));
        try {
            return builder.start();
        } catch (IllegalArgumentException exposed) {
            throw token.invalid(exposed);
        } catch (UncheckedIOException cannotListen) {
            throw new Property("troupe.inspector.address or troupe.inspector.port").invalid(cannotListen);
        }
    }
}

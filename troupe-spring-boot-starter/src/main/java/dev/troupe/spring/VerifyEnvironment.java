package dev.troupe.spring;

import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Under {@code troupe.verify}, keeps Boot from changing the database or starting a web server. */
final class VerifyEnvironment implements EnvironmentPostProcessor {
    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        if (new PropertyCondition.Verify().holdsIn(environment)) {
            Map<String, Object> readOnly = Map.of(
                    "spring.main.web-application-type", "none",
                    "spring.flyway.enabled", "false",
                    "spring.liquibase.enabled", "false",
                    "spring.sql.init.mode", "never",
                    "spring.jpa.hibernate.ddl-auto", "none");
            environment.getPropertySources().addFirst(new MapPropertySource("troupeVerify", readOnly));
        }
    }
}

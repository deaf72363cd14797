package dev.troupe.shop;

import dev.troupe.durable.EntityType;
import dev.troupe.spring.SpringActors;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Shopping carts that survive a restart, behind a web server. */
@SpringBootApplication
class Shop {
    static void main(String[] args) {
        SpringApplication.run(Shop.class, args);
    }

    @Bean
    EntityType<Cart.Command> carts(SpringActors actors) {
        return EntityType.of("carts", Cart.Command.class, Cart.Added.class, Long.class, actors.factory(Cart.class));
    }
}

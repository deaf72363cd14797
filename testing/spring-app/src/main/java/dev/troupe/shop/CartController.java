package dev.troupe.shop;

import dev.troupe.durable.DurableEntities;
import java.util.NoSuchElementException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Each request is a blocking ask, and answers with the cart's total. */
@RestController
class CartController {
    private final DurableEntities<Cart.Command> carts;

    CartController(DurableEntities<Cart.Command> carts) {
        this.carts = carts;
    }

    @PostMapping("/carts/{id}/{item}")
    long add(@PathVariable String id, @PathVariable String item) {
        return carts.get(id).ask(total -> new Cart.Add(item, total));
    }

    @GetMapping("/carts/{id}")
    long total(@PathVariable String id) {
        return carts.get(id).ask(Cart.Total::new);
    }

    @ExceptionHandler(NoSuchElementException.class)
    @ResponseStatus(HttpStatus.NOT_FOUND)
    void unknownItem() {}
}

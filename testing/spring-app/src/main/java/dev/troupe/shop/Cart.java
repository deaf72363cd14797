package dev.troupe.shop;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import java.util.NoSuchElementException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One customer's cart. Its state is the total in cents. */
final class Cart implements DurableActor<Cart.Command, Cart.Added, Long> {
    private static final Logger log = LoggerFactory.getLogger(Cart.class);

    sealed interface Command {}

    record Add(String item, Reply<Long> total) implements Command {}

    record Total(Reply<Long> total) implements Command {}

    record Added(String item, long cents) {}

    private final Prices prices;

    Cart(Prices prices) {
        this.prices = prices;
    }

    @Override
    public Long initial() {
        return 0L;
    }

    @Override
    public Long apply(Long total, Added event) {
        return total + event.cents();
    }

    @Override
    public void receive(DurableContext<Command, Added, Long> ctx, Command command) {
        switch (command) {
            case Add(String item, Reply<Long> total) ->
                prices.of(item)
                        .ifPresentOrElse(
                                cents -> {
                                    log.info("Adding an item of {} cents", cents);
                                    ctx.emit(new Added(item, cents));
                                    total.send(ctx.state());
                                },
                                () -> total.fail(new NoSuchElementException("No such item")));
            case Total(Reply<Long> total) -> total.send(ctx.state());
        }
    }
}

package dev.troupe.examples.orders;

import org.jspecify.annotations.Nullable;

/** What a customer asks for. It throws {@link IllegalArgumentException} at a value that no order could have. */
public record Cart(
        String customer, String sku, int quantity, @Nullable String coupon, String card) {
    public Cart {
        checkName("customer", customer);
        checkName("sku", sku);
        checkName("card", card);
        if (coupon != null) {
            checkName("coupon", coupon);
        }
        if (quantity < 1 || quantity > 1000) {
            throw new IllegalArgumentException("The quantity must be from 1 to 1000, but is " + quantity);
        }
    }

    private static void checkName(String field, @Nullable String value) {
        if (value == null || !value.matches("[^\\p{Cc}\\p{Cs}]{1,100}")) {
            throw new IllegalArgumentException("The " + field + " must have 1 to 100 printable characters");
        }
    }
}

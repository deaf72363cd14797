package dev.troupe.examples.orders;

/** An order cannot go ahead, and trying again would not help. */
final class Refusal extends RuntimeException {
    Refusal(String reason) {
        super(reason, null, false, false);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // the run records this text, and the customer reads it
    public String toString() {
        return String.valueOf(getMessage());
    }
}

package dev.troupe.workflow;

/**
 * A {@link Limiter} as it is stored, for the whole cluster.
 *
 * @param limit the rules that this node has registered
 * @param running how many permits are held
 * @param waiting how many steps and calls are in line
 */
public record LimitStatus(Limit limit, long running, long waiting) {}

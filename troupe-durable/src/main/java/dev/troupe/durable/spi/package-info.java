/**
 * What the workflow, cluster, inspector and test kit modules may use of the durable module, beside its public API. It is
 * not for applications, and changes freely between releases.
 *
 * <ul>
 *   <li>{@link dev.troupe.durable.spi.DurableExtension} is the entry: one node's store and runtime.
 *   <li>{@link dev.troupe.durable.spi.Placement} decides where entities run, through {@link
 *       dev.troupe.durable.spi.HostedType}.
 *   <li>{@link dev.troupe.durable.spi.EntityBehavior} defines an entity whose turns get a {@link
 *       dev.troupe.durable.spi.TurnExtension}, and so can write to tables of their own.
 * </ul>
 *
 * <p>These types hand out three toolkits, which siblings may use too: {@code codec} encodes values, {@code sql} runs
 * statements on either database, and {@code memory} has the node's budget.
 */
@NullMarked
package dev.troupe.durable.spi;

import org.jspecify.annotations.NullMarked;

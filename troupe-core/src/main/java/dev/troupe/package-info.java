/**
 * Typed, supervised actors whose handlers are plain blocking Java.
 *
 * <p>Write an {@link dev.troupe.Actor}, start it on an {@link dev.troupe.ActorSystem}, and send to its {@link
 * dev.troupe.Pid}. In its turn, an actor uses its {@link dev.troupe.Context} for children, timers and slow work. {@link
 * dev.troupe.Props} set its mailbox and its {@link dev.troupe.Supervisor}. Numbers such as
 * <a href="{@docRoot}/index.html#G4">G4</a> link to the guarantees.
 */
@NullMarked
package dev.troupe;

import org.jspecify.annotations.NullMarked;

/**
 * Conversations with a language model, behind an HTTP API. Start reading at {@link
 * dev.troupe.examples.conversations.Conversation}.
 */
package dev.troupe.examples.conversations;

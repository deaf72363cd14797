/** The demo of the conversations, and the scripted server that stands in for a language model. */
package dev.troupe.examples.conversations.demo;

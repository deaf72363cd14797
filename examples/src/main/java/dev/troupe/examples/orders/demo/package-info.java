/** The demo of the shop, its load, and the local server that stands in for a payment service. */
package dev.troupe.examples.orders.demo;

/** Device twins: state actors with an index, fed through a sink. */
package dev.troupe.examples.twins;

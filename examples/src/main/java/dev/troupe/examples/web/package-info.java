/** JSON over HTTP on loopback, as both applications use it. Nothing here is particular to Troupe but the error codes. */
package dev.troupe.examples.web;

/**
 * Real processes and faulty links for tests and benchmarks: child JVMs, ZooKeeper servers and a TCP relay, all on
 * loopback. It knows nothing of the library, so every fault comes from outside.
 */
@NullMarked
package io.github.zklock.testbed;

import org.jspecify.annotations.NullMarked;

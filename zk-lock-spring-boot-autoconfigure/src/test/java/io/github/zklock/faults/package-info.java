/**
 * One fault at a time, against real server processes, for every kind of lock. Sessions are short only where one must
 * expire, so that a busy machine does not take a lock from a test that expects to keep it.
 */
@NullMarked
package io.github.zklock.faults;

import org.jspecify.annotations.NullMarked;

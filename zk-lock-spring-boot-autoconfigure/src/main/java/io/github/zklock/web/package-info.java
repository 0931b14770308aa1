/** What locks mean to a web request: the answer to a failed one, and the end of its thread's holds. Not public API. */
@NullMarked
package io.github.zklock.web;

import org.jspecify.annotations.NullMarked;

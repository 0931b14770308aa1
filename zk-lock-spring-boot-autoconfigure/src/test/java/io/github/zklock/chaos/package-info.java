/**
 * The chaos run: worker JVMs take every kind of lock and keep a journal while faults strike, and checks then judge the
 * journals. Times are {@link System#nanoTime()}, which all processes of one machine share.
 */
@NullMarked
package io.github.zklock.chaos;

import org.jspecify.annotations.NullMarked;

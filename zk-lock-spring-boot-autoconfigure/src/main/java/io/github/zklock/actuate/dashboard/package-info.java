/** What the page needs besides the report: its files, and the token that lets it write. */
@NullMarked
package io.github.zklock.actuate.dashboard;

import org.jspecify.annotations.NullMarked;

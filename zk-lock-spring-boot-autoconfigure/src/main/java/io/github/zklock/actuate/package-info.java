/**
 * What operators see: health, metrics, spans, the {@code zklocks} endpoint and its dashboard. Each part appears only
 * where the application has the library for it. Nothing here is public API.
 */
@NullMarked
package io.github.zklock.actuate;

import org.jspecify.annotations.NullMarked;

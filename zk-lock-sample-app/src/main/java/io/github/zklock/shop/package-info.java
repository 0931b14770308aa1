/** A flash-sale shop. {@link io.github.zklock.shop.Shop} is the part to read: it holds every locked purchase. */
@NullMarked
package io.github.zklock.shop;

import org.jspecify.annotations.NullMarked;

/** A flash-sale shop. {@link io.github.zklock.shop.Shop} and {@link io.github.zklock.shop.JpaShop} are the parts to read. */
@NullMarked
package io.github.zklock.shop;

import org.jspecify.annotations.NullMarked;

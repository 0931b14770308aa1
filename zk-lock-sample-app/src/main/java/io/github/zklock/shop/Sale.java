package io.github.zklock.shop;

/**
 * Items of one product that a buyer gets.
 *
 * @param stock what is left afterwards
 */
public record Sale(long productId, int quantity, int stock) {}

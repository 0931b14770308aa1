package io.github.zklock.shop;

/**
 * Something for sale.
 *
 * @param sold items sold since the last restock; the database counts them, so this is right even with no lock
 */
public record Product(long id, String name, int stock, int sold) {}

package io.github.zklock.shop;

/**
 * Something for sale.
 *
 * @param sold items sold since the last restock; the database counts them, so this is right even with no lock
 * @param offered the stock at the last restock, so more sold than this is oversold
 * @param restocks how often it has been restocked
 */
public record Product(long id, String name, int stock, int sold, int offered, int restocks) {}

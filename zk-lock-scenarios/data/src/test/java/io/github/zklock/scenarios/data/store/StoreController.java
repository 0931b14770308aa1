package io.github.zklock.scenarios.data.store;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class StoreController {

    private final Products products;
    private final Checkout checkout;

    StoreController(Products products, Checkout checkout) {
        this.products = products;
        this.checkout = checkout;
    }

    @PostMapping("/products/{id}/purchases")
    String buy(@PathVariable long id) {
        Product product = products.findById(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
        checkout.buy(id);
        return product.reviews.size() + " reviews";
    }

    @PostMapping("/products/{id}/quick-purchases")
    String buyAtOnce(@PathVariable long id) {
        checkout.buy(id);
        return "bought";
    }
}

package io.github.zklock.shop;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Looks the product up before the lock. Open-in-view then hands the same object to the locked method. */
@RestController
class JpaShopController {

    private final ProductRepository products;
    private final JpaShop shop;

    JpaShopController(ProductRepository products, JpaShop shop) {
        this.products = products;
        this.shop = shop;
    }

    @PostMapping("/jpa/products/{id}/purchases")
    @ResponseStatus(HttpStatus.CREATED)
    Sale buy(@PathVariable long id) {
        if (products.findById(id).isEmpty()) {
            throw Refusal.unknownProduct(id);
        }
        return shop.buy(id);
    }
}

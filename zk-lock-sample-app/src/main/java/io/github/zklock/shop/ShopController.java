package io.github.zklock.shop;

import io.github.zklock.ClusterMonitor;
import io.github.zklock.Instance;
import io.github.zklock.LockException;
import java.util.List;
import java.util.Objects;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The shop over HTTP. */
@RestController
class ShopController {

    private static final int MAX_CART_ITEMS = 100;

    private final Shop shop;
    private final Inventory inventory;
    private final SalesReports reports;
    private final ClusterMonitor monitor;

    ShopController(Shop shop, Inventory inventory, SalesReports reports, ClusterMonitor monitor) {
        this.shop = shop;
        this.inventory = inventory;
        this.reports = reports;
        this.monitor = monitor;
    }

    @GetMapping("/products")
    List<Product> products() {
        return inventory.all();
    }

    @GetMapping("/products/{id}")
    Product product(@PathVariable long id) {
        return inventory.find(id);
    }

    @PostMapping("/products/{id}/purchases")
    @ResponseStatus(HttpStatus.CREATED)
    Sale buy(@PathVariable long id) {
        return shop.buy(id);
    }

    @PostMapping("/unlocked/purchases")
    @ResponseStatus(HttpStatus.CREATED)
    Sale buyWithoutLock() {
        return shop.buyWithoutLock();
    }

    @PostMapping("/cart/purchases")
    @ResponseStatus(HttpStatus.CREATED)
    List<Sale> buyAll(@RequestParam List<Long> products) {
        if (products.isEmpty()
                || products.size() > MAX_CART_ITEMS
                || products.stream().anyMatch(Objects::isNull)) {
            throw Refusal.badRequest("A cart lists 1 to " + MAX_CART_ITEMS + " product ids, as in products=1,2,2.");
        }
        return shop.buyAll(products);
    }

    @PutMapping("/products/{id}/stock")
    Product restock(@PathVariable long id, @RequestParam(defaultValue = "100") int items) {
        if (items < 0) {
            throw Refusal.badRequest("items is " + items + ", but must not be negative.");
        }
        return shop.restock(id, items);
    }

    @GetMapping("/instances")
    List<Instance> instances() {
        return monitor.instances();
    }

    @GetMapping("/reports")
    List<SalesReports.Report> reports() {
        return reports.latest();
    }

    @ExceptionHandler
    ProblemDetail lockFailed(LockException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, failure.getMessage());
    }
}

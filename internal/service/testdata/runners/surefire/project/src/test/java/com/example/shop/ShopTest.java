package com.example.shop;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

class ShopTest {
    private final Shop shop = new Shop();

    @AfterEach
    void releaseLocks(TestInfo test) {
        if (test.getDisplayName().equals("placesAnOrder()")) {
            shop.releaseLocks();
        }
    }

    @AfterAll
    static void closeLedger() {
        Shop.closeLedger();
    }

    @Test
    void emptyCartCostsNothing() {
        assertEquals(0, shop.total());
    }

    @Test
    void pricesAddUp() {
        assertEquals(1650, shop.total("tea", "mug"));
    }

    @Test
    void couponLowersTheTotal() {
        assertEquals(900, shop.discounted(1000, 10));
    }

    @Test
    void placesAnOrder() {
        assertAll("order",
                () -> assertEquals("placed", shop.checkout()),
                () -> assertEquals(9, shop.stockLeft()));
    }
}

#[test]
fn empty_cart_costs_nothing() {
    assert_eq!(shop::total(&[]), 0);
}

#[test]
fn prices_add_up() {
    assert_eq!(shop::total(&["tea", "mug"]), 1650);
}

#[test]
fn coupon_lowers_the_total() {
    assert_eq!(shop::discounted(1000, 10), 900);
}

#[test]
fn places_an_order() {
    assert_eq!(shop::checkout(), "placed");
}

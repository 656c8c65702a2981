package flake

import "testing"

func TestOnlyAStarIsSpecialInAPattern(t *testing.T) {
	test := NewTest("web", "shop.cart", "add[1]")
	for pattern, want := range map[string]bool{
		test.ID: true, "add[1]": true, "shop.cart::add[1]": true, "web::*": true, "shop.*::a*]": true, "*": true, "add": true,
		"ad": false, "add1": false, "shop": false, "shopXcart::*": false, "add[1]*]": false,
	} {
		if got := (Patterns{pattern}).Match(test); got != want {
			t.Errorf("%q: got %t", pattern, got)
		}
	}
}

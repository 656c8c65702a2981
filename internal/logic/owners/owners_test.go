package owners_test

import (
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/owners"
)

func TestATestIsOwnedByItsFileOrElseItsComponent(t *testing.T) {
	book := owners.Read(owners.NewOwnership(`
/shop/tests/ @acme/shop
/shop/tests/test_pay.py @acme/pay bo@acme.example
/api/ @acme/api
/web/ @acme/web
/store/ @acme/store
/cache/store/ @acme/cache
/store/locks_test.go @acme/locks
/main_test.go @acme/top
/cmd/ @acme/cli
[Backend][2] @acme/jvm/java @ann.lee
*.java
`, strings.Fields(`
shop/tests/test_cart.py shop/tests/test_pay.py api/src/cart.test.ts web/src/cart.test.ts
store/rows_test.go store/locks_test.go cache/store/rows_test.go main_test.go cmd/shop/main_test.go src/test/java/com/acme/CartTest.java`)))
	for _, c := range []struct{ component, suite, output, want string }{
		{"", "tests.test_cart", "", "@acme/shop"},
		{"", "shop.tests.test_pay.TestRefunds", "", "@acme/pay bo@acme.example"},
		{"web", "src/cart.test.ts › totals", "", "@acme/web"},
		{"api", "src/cart.test.ts", "", "@acme/api"},
		{"", "com.acme.CartTest$Nested", "", "@acme/jvm/java @ann.lee"},
		{"", "example.com/shop/store", "", "@acme/store @acme/locks"},
		{"", "example.com/shop/store", "locks_test.go:12: held twice", "@acme/locks"},
		{"", "example.com/shop/cache/store", "", "@acme/cache"},
		{"", "example.com/shop", "", "@acme/top"},
		{"", "example.com/shop/cmd/shop", "", "@acme/cli"},
		{"web", "Checkout flow", "", "@acme/web"},
		{"mobile", "Checkout flow", "", "mobile"},
		{"", "pytest", "", ""},
		{"", "", "", ""},
	} {
		f := flake.Finding{Test: flake.NewTest(c.component, c.suite, "adds"), Evidence: []flake.Evidence{{Text: c.output}}}
		if got := strings.Join(book.Team(f), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", f.Test, got, c.want)
		}
	}
}

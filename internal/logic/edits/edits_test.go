package edits_test

import (
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/edits"
)

func TestWhatAChangeDoesToATest(t *testing.T) {
	const (
		python = "class TestCart:\n    @mark(\n        1,\n    )\n    def test_adds(self):\n        cart = make()\n        fill(cart)\n        assert cart\n\n" +
			"class TestTax:\n    def test_adds(self):\n        assert tax()\n"
		script = "describe('cart', () => {\n  it('adds up', () => {\n    expect(total()).toBe(3);\n  });\n  it.each([1, 2])('takes %i', (n) => {\n    take(n);\n  });\n});\n"
		goTest = "package cart\n\nfunc TestAdds(t *testing.T) {\n\tcheck(t)\n}\n"
		java   = "class CartTest {\n  @Test\n  void adds() {\n    check();\n  }\n}\n"
	)
	edit := func(path, source string, swaps ...string) []edits.File {
		return []edits.File{{Path: path, Before: source, After: strings.NewReplacer(swaps...).Replace(source)}}
	}
	move := func(from, to, source string, swaps ...string) []edits.File {
		return []edits.File{{Path: from, Before: source}, {Path: to, After: strings.NewReplacer(swaps...).Replace(source)}}
	}
	const py, cart = "app/tests/test_shop.py", "tests.test_shop.TestCart"
	for name, c := range map[string]struct {
		files             []edits.File
		suite, test, want string
	}{
		"a new file":             {[]edits.File{{Path: py, After: python}}, cart, "test_adds[1]", "added"},
		"a decorator":            {edit(py, python, "1,", "1, 2,"), cart, "test_adds[2]", "edited"},
		"a table at the top":     {edit(py, "CASES = [\n  1,\n]\n@mark(CASES)\ndef test_a(n):\n  go(n)\n", "1,", "1,\n  2,"), "tests.test_shop", "test_a[2]", "edited"},
		"a short body elsewhere": {move("tests/test_a.py", "tests/test_b.py", "def test_a(db):\n  assert db()\n", "test_a", "test_b"), "tests.test_b", "test_b", "added"},
		"a namesake":             {edit(py, python, "tax()", "vat()"), cart, "test_adds", "untouched"},
		"line ends":              {edit(py, python, "\n", "\r\n"), cart, "test_adds", "untouched"},
		"another file's":         {edit(py, python, "fill", "load"), "tests.test_other", "test_sums", "untouched"},
		"a form that is new":     {[]edits.File{{Path: "cart_test.cc", After: "TEST(Cart, Adds) {}"}}, "Cart", "Adds", ""},
		"a function's name":      {edit(py, python, ")\n    def test_adds", ")\n    def test_sums"), cart, "test_sums[1]", "renamed from " + cart + "::test_adds[1]"},
		"and its body":           {edit(py, python, ")\n    def test_adds", ")\n    def test_sums", "fill", "load"), cart, "test_sums", "renamed perhaps from " + cart + "::test_adds"},
		"a test in its place":    {edit(py, python, "test_adds(self):\n        assert tax()", "test_rounds(self):\n        assert round(1)"), "tests.test_shop.TestTax", "test_rounds", "added"},
		"a class's name":         {edit(py, python, "TestCart", "TestBasket"), "tests.test_shop.TestBasket", "test_adds", "renamed from " + cart + "::test_adds"},
		"a module":               {move(py, "app/tests/unit/test_cart.py", python), "tests.unit.test_cart.TestCart", "test_adds", "renamed from " + cart + "::test_adds"},
		"a copy":                 {append(edit(py, python), edits.File{Path: "app/tests/test_b.py", After: python}), "tests.test_b.TestCart", "test_adds", "added"},
		"two alike": {
			edit(py, "def test_a():\n    go()\ndef test_b():\n    go()\n", "_a", "_c", "_b", "_d"), "tests.test_shop", "test_c", "renamed perhaps from tests.test_shop::test_a",
		},
		"a title in Vitest": {edit("cart.test.ts", script, "adds up", "sums"), "cart.test.ts", "cart > sums", "renamed from cart.test.ts::cart > adds up"},
		"a title in Jest":   {edit("cart.test.ts", script, "adds up", "sums"), "cart sums", "cart sums", "renamed from cart adds up::cart adds up"},
		"a group":           {edit("cart.test.ts", script, "'cart'", "'basket'"), "cart.test.ts", "basket > adds up", "renamed from cart.test.ts::cart > adds up"},
		"a table":           {edit("cart.test.ts", script, "1, 2", "1, 3"), "cart.test.ts", "cart > takes 3", "edited"},
		"a script":          {move("e2e/a.spec.ts", "e2e/b.spec.ts", script), "b.spec.ts", "cart › adds up [firefox]", "renamed from a.spec.ts::cart › adds up [firefox]"},
		"a subtest":         {edit("cart/cart_test.go", goTest, "TestAdds", "TestSums"), "x.io/shop/cart", "TestSums/big", "renamed from x.io/shop/cart::TestAdds/big"},
		"a package":         {move("cart/cart_test.go", "basket/cart_test.go", goTest), "x.io/shop/basket", "TestAdds", "renamed from x.io/shop/cart::TestAdds"},
		"a Java class": {
			move("src/test/java/shop/CartTest.java", "src/test/java/shop/BasketTest.java", java, "CartTest", "BasketTest"), "shop.BasketTest", "adds()", "renamed from shop.CartTest::adds()",
		},
	} {
		edit := edits.Read(c.files).Of(flake.Test{Suite: c.suite, Name: c.test})
		got := string(edit.Kind)
		if edit.Kind == flake.TestRenamed {
			got += map[bool]string{true: " from ", false: " perhaps from "}[edit.Certain] + edit.Was.String()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

package pytest_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair/pytest"
	"github.com/inquest-ci/inquest/internal/testenv"
)

// newRunner returns the runner of a folder of a tree.
func newRunner(t *testing.T, folder string, tree fs.FS) *pytest.Runner {
	testenv.Program(t, "pytest-3", "python3-pytest")
	w := checkout.Workspace(t.TempDir())
	if err := os.CopyFS(w.Path("tree"), tree); err != nil {
		t.Fatal(err)
	}
	dir := w.Path("tree", folder)
	r, err := pytest.New(t.Context(), dir, dir, w)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func TestTestSourceIsWhatOnlyTestsUse(t *testing.T) {
	for _, c := range []struct {
		name, folder string
		// files exist, beside a shop/cart.py that holds product.
		files, product string
		tests, others  string
	}{
		{name: "the usual names", tests: "test_a.py a_test.py app/tests.py conftest.py", others: "shop/cart.py shop/contest.py test_a.txt"},
		{name: "helpers beside tests", files: "tests/unit/test_a.py", product: "import unittest", tests: "tests/helpers.py tests/fakes/bank.py", others: "tests/data.json"},
		{name: "a package with no test", files: "shop/test/client.py tests/test_a.py", others: "shop/test/client.py"},
		{name: "a package with tests of its own", files: "shop/test/tests/test_a.py", tests: "shop/test/tests/helpers.py", others: "shop/test/client.py"},
		{name: "an imported package", files: "shop/test/test_a.py", product: "from . import (\n  test,\n)", tests: "shop/test/test_a.py", others: "shop/test/client.py"},
		{name: "a package that only users import", files: "shop/__init__.py shop/test/test_a.py", tests: "shop/test/test_a.py", others: "shop/test/client.py"},
		{name: "an imported module", files: "shop/ab_test.py", product: "def f():\n  import shop.ab_test", others: "shop/ab_test.py"},
		{name: "run from the tests' folder", folder: "tests", files: "tests/test_a.py", tests: "helpers.py ../conftest.py", others: "../shop/cart.py"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := fstest.MapFS{"shop/cart.py": {Data: []byte(c.product)}}
			for file := range strings.FieldsSeq(c.files) {
				tree[file] = &fstest.MapFile{Data: []byte("import tests.helpers")}
			}
			got, err := newRunner(t, c.folder, tree).TestSource(t.Context(), strings.Fields(c.tests+" "+c.others))
			if err != nil || !slices.Equal(got, strings.Fields(c.tests)) {
				t.Errorf("got %q and %v, want %s", got, err, c.tests)
			}
		})
	}
}

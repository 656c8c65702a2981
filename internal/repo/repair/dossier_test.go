package repair

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestADossierFitsItsRoomAndKeepsTheTest(t *testing.T) {
	const test, helper = "def test_adds():\n    assert total() == \"<3>\"\n", "def total():\n    return 3\n"
	padding := strings.Repeat("# other code\n", 1000)
	d := dossier{
		Failure:  strings.Repeat("a line of output\n", 2000) + "AssertionError",
		Files:    []shownFile{{Path: "test_cart.py", Source: padding + test}, {Path: "cart.py", Source: helper + strings.Repeat(padding, 5)}},
		excerpts: []shownFile{{"test_cart.py", 1001, test}, {"cart.py", 1, helper}},
		Tried:    []triedPatch{{padding, "first", padding}, {padding, "last", padding}},
	}
	for bytes, want := range map[int]string{2000: "test_cart.py:1001 cart.py:1 ", 40_000: "test_cart.py:0 cart.py:1 ", 140_000: "test_cart.py:0 cart.py:0 "} {
		var shown dossier
		text, files := d.within(bytes), ""
		if err := json.Unmarshal([]byte(text), &shown); err != nil || len(text) > bytes {
			t.Fatalf("in %d bytes: got %d, and %v", bytes, len(text), err)
		}
		for _, file := range shown.Files {
			files += fmt.Sprintf("%s:%d ", file.Path, file.FirstLine)
		}
		if files != want || !strings.Contains(shown.Files[0].Source, test) || !strings.HasSuffix(shown.Failure, "AssertionError") || last(shown.Tried).Why != "last" {
			t.Errorf("in %d bytes: got %s, want %s, in %.1000s", bytes, files, want, text)
		}
	}
}

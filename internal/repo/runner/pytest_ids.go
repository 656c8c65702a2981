package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// nodeIDs turns report names back into node ids. A report writes a file's path
// with dots and adds its classes, so only the files themselves can say where the
// path ends. They are looked for from the command's folder, from those above it, and from
// those that hints name; root is the one that has them all.
func nodeIDs(in Folder, tests []flake.Test, hints []string) (root string, ids []string, err error) {
	var lost flake.Test
	for _, root := range rootCandidates(in, hints) {
		prefixes := map[string]string{}
		ids = ids[:0]
		for _, t := range tests {
			if _, ok := prefixes[t.Suite]; !ok {
				prefixes[t.Suite] = nodePrefix(in.path(root), "", strings.Split(t.Suite, "."))
			}
			if prefixes[t.Suite] == "" {
				if lost.Name == "" || len(ids) > 0 {
					lost = t
				}
				break
			}
			ids = append(ids, prefixes[t.Suite]+"::"+t.Name)
		}
		if len(ids) == len(tests) {
			return filepath.ToSlash(root), ids, nil
		}
	}
	return "", nil, fmt.Errorf("no Python file here has the name of the test %s: run this in pytest's rootdir, without --junit-prefix", lost)
}

func rootCandidates(in Folder, hints []string) []string {
	roots := []string{"."}
	for _, hint := range hints {
		if _, value, ok := strings.Cut(hint, "="); ok && strings.HasPrefix(hint, "-") {
			hint = value
		}
		for dir := filepath.Clean(pathOf(hint)); in.has(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			roots = append(roots, dir)
		}
	}
	here, _ := filepath.Abs(string(in)) // without it there is nothing above to try
	for up := ".."; here != filepath.Dir(here); here, up = filepath.Dir(here), filepath.Join(up, "..") {
		roots = append(roots, up)
	}
	return roots
}

// nodePrefix reads the parts of a dotted name as folders below dir, a file, and
// classes. A folder's or file's own name may have dots. It returns "" if no file fits.
func nodePrefix(root, dir string, parts []string) string {
	for n := 1; n <= len(parts); n++ {
		name := dir + strings.Join(parts[:n], ".")
		info, err := os.Stat(filepath.Join(root, name))
		if err == nil && info.IsDir() {
			if prefix := nodePrefix(root, name+"/", parts[n:]); prefix != "" {
				return prefix
			}
		}
		if Folder(root).has(name + ".py") {
			return strings.Join(append([]string{name + ".py"}, parts[n:]...), "::")
		}
		if err == nil && info.Mode().IsRegular() && n > 1 { // a doctest, or a plugin's kind of test
			return strings.Join(append([]string{name}, parts[n:]...), "::")
		}
	}
	return ""
}

package formats

import "strings"

// openBlocks follows the describe blocks of one file, which the report gives only by their titles.
type openBlocks struct {
	titles []string        // around the last test
	failed int             // how many of those, from the outermost, have a failed test
	names  map[string]bool // of the tests since one was last repeated
}

// enter moves on to a test, and returns how many blocks it is the first to fail.
func (o *openBlocks) enter(t jestTest) int {
	same := 0
	for same < min(len(t.AncestorTitles), len(o.titles)) && t.AncestorTitles[same] == o.titles[same] {
		same++
	}
	name := strings.Join(t.AncestorTitles, "\n") + "\n" + t.Title
	if o.names == nil || o.names[name] { // describe.each may give its blocks one title
		same, o.names = 0, map[string]bool{}
	}
	o.names[name], o.titles, o.failed = true, t.AncestorTitles, min(o.failed, same)
	if t.Status != "failed" {
		return 0
	}
	first := len(o.titles) - o.failed
	o.failed += first
	return first
}

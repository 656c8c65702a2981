package golang

import (
	"context"
	"go/ast"
	"go/version"
	"os"
	"slices"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/repair"
)

// target is a flaky test, as its patchers see it.
type target struct {
	*source
	repair.Case
	function *ast.FuncDecl
	// t is what it calls its *testing.T.
	t string
	// reached are the functions that it leads to, itself first.
	reached   []*ast.FuncDecl
	goVersion string
	// folder is its package's, from the runner's.
	folder string
}

// since reports whether the module may use what a version of Go brought.
func (p *target) since(v string) bool { return version.Compare("go"+p.goVersion, "go"+v) >= 0 }

// patchers each return the versions of one patch.
var patchers = map[string][]struct {
	summary string
	patch   func(*target) []*editor
}{
	repair.Randomness:  {{"Seed the random numbers", (*target).seed}},
	repair.LiveClock:   {{"Run the test on a fake clock", (*target).bubble}, {"Stop the clock", (*target).freeze}},
	repair.Unordered:   {{"Sort the result", (*target).sortResult}, {"Compare in any order", (*target).anyOrder}, {"Range over the map in order", (*target).sort}},
	repair.FixedSleep:  {{"Wait for the goroutine instead of sleeping", (*target).join}, {"Wait for the result instead of sleeping", (*target).poll}, {"Run the test on a fake clock", (*target).bubble}},
	repair.Unjoined:    {{"Wait for the goroutine", (*target).join}, {"Wait for the goroutines that the test leads to", (*target).settle}},
	repair.DataRace:    {{"Wait for the goroutine", (*target).join}, {"Wait for the goroutines that the test leads to", (*target).settle}},
	repair.SharedState: {{"Restore the state that is left changed", (*target).restore}, {"Set up the state that the test needs", (*target).setUp}},
	repair.Ambient:     {{"Restore the environment that is left changed", (*target).restoreSurroundings}, {"Remove the files that are left behind", (*target).removeFiles}},
}

// Propose reads only the test's own package.
func (r *Runner) Propose(_ context.Context, c repair.Case) (proposals []repair.Proposal, err error) {
	owner := r.packageOf(c.Unit)
	p := &target{source: parse(owner), Case: c, goVersion: owner.Module.GoVersion}
	if p.function = p.test(c.Unit.Name); p.function == nil {
		return nil, nil
	}
	p.t, p.reached, p.folder = tester(p.function.Type), p.reach(p.function), r.relative(owner.Dir)
	for _, cause := range c.Causes {
		for _, patcher := range patchers[cause] {
			for _, e := range patcher.patch(p) {
				files, err := e.result(r.relative)
				if err != nil || len(files) == 0 { // one that does not parse had met source of a shape that it does not know
					continue
				}
				if e.goVersion != "" && !p.since(e.goVersion) {
					if files[r.relative(owner.Module.GoMod)], err = withGoVersion(owner.Module.GoMod, e.goVersion); err != nil {
						return nil, err
					}
				}
				proposals = append(proposals, repair.Proposal{Cause: cause, Summary: patcher.summary, Pin: e.pin, Files: files})
			}
		}
	}
	// What needs a newer Go is the last resort.
	goMod := r.relative(owner.Module.GoMod)
	slices.SortStableFunc(proposals, func(a, b repair.Proposal) int { return min(1, len(a.Files[goMod])) - min(1, len(b.Files[goMod])) })
	return proposals, nil
}

var goLine = lazy.Compile(`(?m)^go [\w.]+`)

// withGoVersion returns a go.mod that asks for another version of Go.
func withGoVersion(path, version string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if !goLine.Match(text) {
		return append(text, "\ngo "+version+"\n"...), err
	}
	return goLine.ReplaceAll(text, []byte("go "+version)), err
}

// swap has a test give a variable another value until it ends.
func (e *editor) swap(test *ast.FuncDecl, variable, value string) {
	saved := e.fresh(savedName(variable))
	e.first(test.Body, "%s := %s\n%[2]s = %s\n%s.Cleanup(func() { %[2]s = %[1]s })", saved, variable, value, tester(test.Type))
}

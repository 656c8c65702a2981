package gate

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// followGeneratedNames gives one lasting name to each test whose name holds an id or a time that is
// made anew in each run. That shows when a name is seen once, and the job's next upload has another
// of the same form in its place. A name that comes back has a fixed value, and is left as it is.
func followGeneratedNames(ctx context.Context, project store.Project, u *flake.Upload) error {
	forms := map[flake.Test][]*flake.Result{}
	var tests []flake.Test
	for i, r := range u.Results {
		if form, ok := formOf(u.Component, r.Suite, r.Name); ok {
			forms[form], tests = append(forms[form], &u.Results[i]), append(tests, flake.NewTest(u.Component, r.Suite, r.Name))
		}
	}
	if len(forms) == 0 {
		return nil
	}
	stored, err := project.Sighted(ctx, slices.AppendSeq(tests, lastingNames(forms)))
	if err != nil {
		return err
	}
	maps.DeleteFunc(forms, func(form flake.Test, results []*flake.Result) bool {
		cameBack := false
		forms[form] = slices.DeleteFunc(results, func(r *flake.Result) bool {
			seen, ok := stored[flake.NewTest(u.Component, r.Suite, r.Name).ID]
			cameBack = cameBack || seen.Renamed
			return ok
		})
		return cameBack || len(forms[form]) == 0
	})
	if len(forms) == 0 {
		return nil
	}
	gone, err := goneByForm(ctx, project, u)
	if err != nil {
		return err
	}

	taken := map[[2]string]bool{}
	for _, r := range u.Results {
		if strings.Contains(r.Suite+r.Name, "…") {
			taken[[2]string{r.Suite, r.Name}] = true
		}
	}
	for _, form := range slices.SortedFunc(maps.Keys(forms), flake.Test.Compare) {
		// One more than before may be a new test with a fixed value. The next upload will tell.
		_, followed := stored[lastingName(form, len(forms[form])).ID]
		if !followed && len(gone[form]) != len(forms[form]) || !claim(taken, form, len(forms[form])) {
			continue
		}
		slices.SortFunc(forms[form], func(a, b *flake.Result) int { return cmp.Compare(a.Position, b.Position) })
		for i, r := range forms[form] {
			if r.Suite, r.Name = form.Suite, flake.Numbered(form.Name, i+1); len(gone[form]) == len(forms[form]) {
				u.Renames = append(u.Renames, flake.Rename{Old: gone[form][i], New: flake.NewTest(u.Component, r.Suite, r.Name)})
			}
		}
	}
	slices.SortFunc(u.Results, flake.CompareResults)
	return nil
}

func lastingName(form flake.Test, n int) flake.Test {
	return flake.NewTest(form.Component, form.Suite, flake.Numbered(form.Name, n))
}

func lastingNames(forms map[flake.Test][]*flake.Result) iter.Seq[flake.Test] {
	return func(yield func(flake.Test) bool) {
		for form, results := range forms {
			for n := range results {
				if !yield(lastingName(form, n+1)) {
					return
				}
			}
		}
	}
}

// claim takes the lasting names for some tests of a form, and reports whether all were free.
func claim(taken map[[2]string]bool, form flake.Test, tests int) bool {
	free := true
	for n := range tests {
		name := [2]string{form.Suite, flake.Numbered(form.Name, n+1)}
		free, taken[name] = free && !taken[name], true
	}
	return free
}

// formOf returns a test without the ids and times in its names, if it has any.
func formOf(component, suite, name string) (flake.Test, bool) {
	bareSuite, bareName := flake.WithoutGeneratedValues(suite), flake.WithoutGeneratedValues(name)
	if bareSuite == suite && bareName == name {
		return flake.Test{}, false
	}
	return flake.NewTest(component, bareSuite, bareName), true
}

// resultOf returns a test's result in an upload, or nil.
func resultOf(u *flake.Upload, t flake.Test) *flake.Result {
	if i, found := slices.BinarySearchFunc(u.Results, flake.Result{Suite: t.Suite, Name: t.Name}, flake.CompareResults); found {
		return &u.Results[i]
	}
	return nil
}

// goneByForm returns the tests that only the job's previous upload had, in the order in which they ran.
func goneByForm(ctx context.Context, project store.Project, u *flake.Upload) (map[flake.Test][]flake.Test, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	tests, err := snapshot.SeenOnlyLastTime(ctx, u.Origin)
	gone := map[flake.Test][]flake.Test{}
	for _, t := range tests {
		if form, ok := formOf(t.Component, t.Suite, t.Name); ok && resultOf(u, t) == nil {
			gone[form] = append(gone[form], t)
		}
	}
	return gone, err
}

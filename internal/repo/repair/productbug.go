package repair

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// pins has, for each cause that is plain chance, the marks of a line that takes it out of a test.
var pins = []struct {
	cause string
	marks *regexp.Regexp
}{
	{Randomness, regexp.MustCompile(`(?i)seed|rand|uuid`)},
	{LiveClock, regexp.MustCompile(`(?i)synctest|freez|frozen|time_machine|clock|now\s*=[^=]|(?:setattr|setitem|patch).*(?:time|date)|fake_?timers|setSystemTime`)},
	{Unordered, regexp.MustCompile(`(?i)sort|ElementsMatch|CountEqual|HASHSEED|any_?order`)},
}

func isChance(cause string) bool {
	return cause == Randomness || cause == LiveClock || cause == Unordered
}

func mayBeABug(s Site) string {
	return fmt.Sprintf("This may be a bug in the product: %s, and the test fails for some of what that gives.", s.line())
}

// takesChanceOut returns the product's line whose chance the patch takes out of the test. With no such line,
// unseen means that it takes out chance which nothing in the test's own source accounts for.
func (v *verification) takesChanceOut(ctx context.Context, changed []string) (product *Site, unseen bool, err error) {
	byRules, causes := v.shown.Source == ByRules, []string{v.shown.Cause}
	if byRules && v.Flake.Kind != FailsAlone { // it only puts state back
		return nil, false, nil
	}
	for _, pin := range pins {
		if slices.ContainsFunc(changed, func(line string) bool { return line[0] == '>' && pin.marks.MatchString(line) }) {
			causes = append(causes, pin.cause)
		}
	}
	if !byRules { // there are more ways to do it than have marks
		causes = append(causes, v.likeliest())
	}
	onlyChance := v.Flake.Kind == FailsAlone && !slices.ContainsFunc(v.causes(), func(cause string) bool { return !isChance(cause) })
	for _, cause := range slices.DeleteFunc(causes, func(cause string) bool { return !isChance(cause) }) {
		product, inTest, err := v.chanceIn(ctx, v.CaseFile, cause)
		if product != nil || err != nil {
			return product, false, err
		}
		unseen = unseen || !inTest && onlyChance
	}
	return nil, unseen, nil
}

// chanceIn returns the nearest line of the product with a cause, and whether test source has one.
func (l *Lab) chanceIn(ctx context.Context, f *CaseFile, cause string) (product *Site, inTest bool, err error) {
	if err := l.use(ctx, l.Base); err != nil {
		return nil, false, err
	}
	sites, err := l.Read(ctx, f.Test.Unit, f.Output)
	if err != nil {
		return nil, false, err
	}
	for _, d := range f.Flake.Diagnoses { // which a model may have added to
		for _, line := range d.Lines {
			sites = append(sites, Site{Cause: d.Cause, File: line.File, Line: line.Line, What: line.What})
		}
	}
	sites = slices.DeleteFunc(sites, func(s Site) bool { return s.Cause != cause })
	var files []string
	for _, s := range sites {
		files = append(files, s.File)
	}
	tests, err := l.TestSource(ctx, files)
	if i := slices.IndexFunc(sites, func(s Site) bool { return !slices.Contains(tests, s.File) }); i >= 0 {
		product = &sites[i]
	}
	return product, len(tests) > 0, err
}

// productBug describes the bug that a test may have found, if its chance arises in the product.
func (l *Lab) productBug(ctx context.Context, f *CaseFile, budget time.Duration) (_ *repairs.ProductBug, err error) {
	if f.ProductChance == nil && isChance(f.likeliest()) {
		f.ProductChance, _, err = l.chanceIn(ctx, f, f.likeliest())
	}
	if f.ProductChance == nil || err != nil {
		return nil, err
	}
	l.Say("  looking for a seed, time or order with which it always fails")
	bug := &repairs.ProductBug{Line: f.ProductChance.line().String()}
	const mostBatches = 100
	tried, deadline := map[string]bool{}, time.Now().Add(budget)
	for batch := 0; batch < mostBatches && (batch == 0 || time.Now().Before(deadline)); batch++ {
		proposals, err := l.propose(ctx, newCase(f.Test.Unit, []string{f.ProductChance.Cause}, batch))
		proposals = slices.DeleteFunc(proposals, func(p Proposal) bool { return p.Pin == "" || tried[p.Pin] })
		if len(proposals) == 0 || err != nil {
			return bug, err
		}
		for _, p := range proposals {
			tried[p.Pin] = true
			if bug.Diff, err = l.alwaysFailsWith(ctx, f, p.Files); err != nil {
				return nil, err
			} else if bug.Diff != "" {
				bug.FailsWith = p.Pin
				return bug, nil
			}
		}
	}
	return bug, nil
}

// alwaysFailsWith returns the diff of some files, if with them the test fails run after run.
func (l *Lab) alwaysFailsWith(ctx context.Context, f *CaseFile, files Files) (string, error) {
	commit, err := l.commit(ctx, l.Base, files)
	if err == nil {
		err = l.use(ctx, commit)
	}
	for run := 0; err == nil && run < rateRuns; run++ {
		var outcome Outcome
		if outcome, err = l.attempt(ctx, f.testRun(f.Reproducers[0], run)); !outcome.failed(f.Test) || outcome.TimedOut {
			return "", err
		}
	}
	if err != nil {
		return "", err
	}
	return l.shownDiff(ctx, commit)
}

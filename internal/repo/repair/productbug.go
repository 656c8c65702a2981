package repair

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// pins has, for each cause that is plain chance, the marks of a line that takes it out of a test.
var pins = []struct {
	cause string
	marks *lazy.Regexp
}{
	{Randomness, lazy.Compile(`(?i)seed|rand|uuid`)},
	{LiveClock, lazy.Compile(`(?i)synctest|freez|frozen|time_machine|clock|now\s*=[^=]|(?:setattr|setitem|patch).*(?:time|date)|fake_?timers|setSystemTime`)},
	{Unordered, lazy.Compile(`(?i)sort|ElementsMatch|CountEqual|HASHSEED|any_?order`)},
}

func isChance(cause string) bool {
	return cause == Randomness || cause == LiveClock || cause == Unordered
}

func mayBeABug(s Site) string {
	return fmt.Sprintf("This may be a bug in the product: %s, and the test fails for some of what that gives.", s.line())
}

// waits marks a line that waits for something.
var waits = lazy.Compile(`(?i)wait|join|<-`)

// pinnedCauses returns those whose chance the patch may take out of the test.
func (v *verification) pinnedCauses(changed []string) []string {
	adds := func(marks *lazy.Regexp) bool {
		return slices.ContainsFunc(changed, func(line string) bool { return line[0] == '>' && marks.MatchString(line) })
	}
	// There are more ways to do it than have marks.
	anyWay := v.shown.Source != ByRules && v.Flake.Kind == FailsAlone && (!v.isLate() || !v.polls && !adds(waits))
	var causes []string
	for _, pin := range pins {
		if anyWay || pin.cause == v.shown.Cause || adds(pin.marks) {
			causes = append(causes, pin.cause)
		}
	}
	return causes
}

// isLate reports whether the test likeliest fails for looking too soon.
func (f *CaseFile) isLate() bool {
	return slices.Contains([]string{FixedSleep, Unjoined, DataRace}, f.likeliest())
}

// takesChanceOut returns the product's line whose chance the patch takes out of the test. Reading cannot show
// that there is no such line, so unseen means that the patch could reach one: the test uses the product at all.
func (v *verification) takesChanceOut(ctx context.Context, changed []string) (product *Site, unseen bool, err error) {
	// A rule that sorts one collection where it stands reaches no other.
	isLocal := v.shown.Cause == Unordered && v.pin != ""
	for _, cause := range v.pinnedCauses(changed) {
		found, err := v.chanceIn(ctx, v.CaseFile, cause)
		if found.product != nil || err != nil {
			return found.product, false, err
		}
		unseen = unseen || v.Flake.Kind == FailsAlone && found.usesProduct && !isLocal
	}
	return nil, unseen, nil
}

// chance is where the source that a test leads to has a cause.
type chance struct {
	// product is the nearest such line outside test source.
	product     *Site
	usesProduct bool
}

func (l *Lab) chanceIn(ctx context.Context, f *CaseFile, cause string) (found chance, err error) {
	if err := l.use(ctx, l.Base); err != nil {
		return found, err
	}
	sites, err := l.Read(ctx, f.Test.Unit, f.Output)
	if err != nil {
		return found, err
	}
	for _, d := range f.Flake.Diagnoses { // which a model may have added to
		for _, line := range d.Lines {
			sites = append(sites, Site{Cause: d.Cause, File: line.File, Line: line.Line, What: line.What})
		}
	}
	found.usesProduct = slices.ContainsFunc(sites, func(s Site) bool { return s.UsesProduct })
	sites = slices.DeleteFunc(sites, func(s Site) bool { return s.Cause != cause })
	var files []string
	for _, s := range sites {
		files = append(files, s.File)
	}
	tests, err := l.TestSource(ctx, files)
	if i := slices.IndexFunc(sites, func(s Site) bool { return !slices.Contains(tests, s.File) }); i >= 0 {
		found.product = &sites[i]
	}
	return found, err
}

// productBug describes the bug that a test may have found, if its chance arises in the product.
// The repair stands without it, so an error is only told.
func (l *Lab) productBug(ctx context.Context, f *CaseFile, budget time.Duration) *repairs.ProductBug {
	var err error
	for _, cause := range f.causes() {
		if f.ProductChance == nil && err == nil && isChance(cause) && !f.isLate() {
			var found chance
			found, err = l.chanceIn(ctx, f, cause)
			f.ProductChance = found.product
		}
	}
	var bug *repairs.ProductBug
	if f.ProductChance != nil {
		bug = &repairs.ProductBug{Line: f.ProductChance.line().String()}
	}
	if bug != nil && budget > 0 {
		l.Say("  looking for a seed, time or order with which it always fails")
		bug.FailsWith, bug.Diff, err = l.expose(ctx, f, budget)
	}
	if err != nil {
		l.Say("  the search for a bug in the product ended early: %v", err)
	}
	return bug
}

// expose returns a seed, time or order with which the test always fails, and the diff that sets it.
func (l *Lab) expose(ctx context.Context, f *CaseFile, budget time.Duration) (pin, diff string, err error) {
	const mostBatches = 100
	tried, deadline := map[string]bool{}, time.Now().Add(budget)
	for batch := 0; batch < mostBatches && (batch == 0 || time.Now().Before(deadline)); batch++ {
		proposals, err := l.propose(ctx, newCase(f.Test.Unit, []string{f.ProductChance.Cause}, batch))
		proposals = slices.DeleteFunc(proposals, func(p Proposal) bool { return p.Pin == "" || tried[p.Pin] })
		if len(proposals) == 0 || err != nil {
			return "", "", err
		}
		for _, p := range proposals {
			tried[p.Pin] = true
			if diff, err := l.alwaysFailsWith(ctx, f, p.Files); err != nil {
				return "", "", err
			} else if diff != "" {
				return p.Pin, diff, nil
			}
		}
	}
	return "", "", nil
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

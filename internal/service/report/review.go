package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Review compares some tests at the start and at the end of a period, which is a week unless the focus has one.
func (s Surveys) Review(ctx context.Context, project store.Project, view evidence.View, focus flake.Focus, now time.Time) (views.TeamReview, error) {
	const week = 7
	focus.Days = cmp.Or(focus.Days, week)
	sv, err := s.For(ctx, project, view, focus, now)
	if err != nil {
		return views.TeamReview{}, err
	}
	r := views.TeamReview{
		Project: sv.Project, Focus: sv.Focus, Branch: sv.Branch, Until: cmp.Or(sv.until, now), Known: sv.Known, Health: sv.Health, Failing: []views.FailingTest{},
		New: []views.ReviewedFlake{}, Open: []views.ReviewedFlake{}, Fixed: []views.ReviewedFlake{}, Gone: []views.ReviewedFlake{}, Gate: views.GateRecord{Wrong: []views.Excuse{}},
	}
	if r.From = r.Until.Add(-focus.Period()); !sv.isPast {
		if r.Latest, err = judgeLatest(ctx, project, sv.latest(), sv.team, now); err != nil {
			return r, err
		}
	}
	r.Failing = failingTests(sv.Findings, r.Latest)
	if clipBlocking(r.Latest); sv.AsOf == nil {
		return r, nil
	}
	start, err := evidence.From(ctx, sv.From.Snapshot, evidence.View{AsOf: r.From, Branch: view.Branch})
	if err == nil {
		err = sv.reviewFlakes(ctx, &r, start)
	}
	if err == nil {
		err = sv.reviewGate(ctx, &r, start, now)
	}
	return r, err
}

// failingTests picks the breaks, the failures that cannot be told from one yet, and those of flaky tests that the gate blocks.
func failingTests(findings []flake.Finding, latest *views.LatestRun) []views.FailingTest {
	failing, blocked := []views.FailingTest{}, map[string]string{}
	for _, b := range cmp.Or(latest, new(views.LatestRun)).Blocking {
		blocked[b.ID] = "The gate blocks it. " + b.Why
	}
	for _, f := range findings {
		why := blocked[f.ID]
		if f.NeedsAttention() && f.Verdict != flake.Flaky && len(f.FailingEnvs) > 0 {
			why = f.Why
		}
		if why != "" {
			failing = append(failing, views.FailingTest{JudgedTest: views.JudgedTest{Test: f.Test, Verdict: f.Verdict}, Why: why})
		}
	}
	return failing
}

func (s *Survey) reviewFlakes(ctx context.Context, r *views.TeamReview, start evidence.Viewpoint) error {
	tests, err := s.From.FailedBetween(ctx, cmp.Or(start.Since, s.From.Since), r.Until)
	if err != nil {
		return err
	}
	tests = s.team.among(tests)
	before, err := spellsAt(ctx, start, tests)
	if err != nil {
		return err
	}
	after, err := spellsAt(ctx, s.From, tests)
	for i := range after {
		place(r, before[i], after[i])
	}
	for _, list := range [][]views.ReviewedFlake{r.New, r.Open, r.Fixed, r.Gone} {
		slices.SortFunc(list, func(a, b views.ReviewedFlake) int { return cmp.Or(b.Flakes-a.Flakes, a.Compare(b.Test)) })
	}
	var lengths []float64
	for _, f := range r.Fixed {
		lengths = append(lengths, f.Last.Sub(f.First).Seconds())
	}
	if slices.Sort(lengths); len(lengths) > 0 {
		r.TimeToFix = new(int64(lengths[(len(lengths)-1)/2]+lengths[len(lengths)/2]) / 2)
	}
	return err
}

// spellsAt gives empty ones for a time before the first run.
func spellsAt(ctx context.Context, v evidence.Viewpoint, tests []store.Test) ([]rules.Spell, error) {
	if v.AsOf.IsZero() {
		return make([]rules.Spell, len(tests)), nil
	}
	w, err := v.Histories(ctx, tests, store.Outcomes)
	if err != nil {
		return nil, err
	}
	return rules.Spells(w, v.Topic), nil
}

// place puts a test in the list that its spells at the period's start and end call for, if any.
func place(r *views.TeamReview, before, after rules.Spell) {
	known := after
	if len(after.Flakes) == 0 { // they may have left the window
		known = before
	}
	inPeriod := filter(after.Flakes, func(at time.Time) bool { return at.After(r.From) })
	if !before.Open && !after.Open && len(inPeriod) == 0 || after.Verdict.IsBreak() && !after.Retired { // a break is among the failing
		return
	}
	f := views.ReviewedFlake{
		JudgedTest: views.JudgedTest{Test: after.Test, Verdict: after.Verdict}, Flakes: len(inPeriod),
		First: known.Flakes[0], Last: known.Flakes[len(known.Flakes)-1], Passes: after.CleanIn(known.Envs), Needed: known.Needed,
		Failing: after.Failing, Skipped: after.Skipped,
	}
	if before.Open && before.Flakes[0].Before(f.First) {
		f.First = before.Flakes[0]
	}
	switch {
	case after.Open && before.Open:
		r.Open = append(r.Open, f)
	case after.Open:
		r.New = append(r.New, f)
	case f.Passes >= f.Needed && !after.Verdict.IsBreak():
		r.Fixed = append(r.Fixed, f)
	default:
		r.Gone = append(r.Gone, f)
	}
}

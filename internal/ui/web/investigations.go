package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func investigations(ctx context.Context, v *visit) error {
	view, err := v.focusedView(ctx)
	if err != nil {
		return err
	}
	list, err := v.client.Investigations(ctx, investigation.Filter{Focus: view.Focus}, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	live := slices.ContainsFunc(list.Items, func(inv investigation.InvestigationSummary) bool { return inv.Status.Open() })
	return v.show(sheet{Title: "Investigations", Live: live}, "investigations", list)
}

type investigationPage struct {
	investigation.Investigation
	// Cases are its first tests in order of priority, unless all are asked for.
	Cases  []testCase
	Speaks bool
}

// testCase is all that an investigation says of one test.
type testCase struct {
	advised
	Failures []flake.Failure
	Priority string
}

// Decisions merges the failures that differ only in their env.
func (c testCase) Decisions() (merged []flake.Failure) {
	for _, f := range c.Failures {
		if i := slices.IndexFunc(merged, func(m flake.Failure) bool { return m.Decision == f.Decision && m.Why == f.Why }); i >= 0 {
			merged[i].Env += ", " + f.Env
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// advised is a verdict, and the advice that is to be shown apart from it.
type advised struct {
	flake.Finding
	Hypotheses []investigation.Hypothesis
	Rejections []investigation.Rejection
}

// Cited returns the evidence with an id, if the finding has it.
func (a advised) Cited(id string) *flake.Evidence {
	if i := slices.IndexFunc(a.Evidence, func(e flake.Evidence) bool { return e.ID == id }); i >= 0 {
		return &a.Evidence[i]
	}
	return nil
}

func showInvestigation(ctx context.Context, v *visit) (err error) {
	const shown = 20
	var p investigationPage
	if p.Investigation, err = v.client.Investigation(ctx, v.id()); err != nil {
		return err
	}
	providers, err := v.client.Providers(ctx)
	if err != nil {
		return err
	}
	p.Speaks = slices.ContainsFunc(providers, func(s settings.ProviderState) bool { return s.Name == settings.ElevenLabs && s.On })

	ranked := p.Ranked()
	if !v.query.Has("all") {
		ranked = ranked[:min(shown, len(ranked))]
	}
	hypotheses := byTest(p.Hypotheses, func(h investigation.Hypothesis) string { return h.Test })
	rejections := byTest(p.Rejections, func(r investigation.Rejection) string { return r.Test })
	failures := byTest(p.Failures, func(f flake.Failure) string { return f.ID })
	priorities := byTest(p.Priorities, func(p investigation.Priority) string { return p.Test })
	for _, f := range ranked {
		c := testCase{advised: advised{f, hypotheses[f.ID], rejections[f.ID]}, Failures: failures[f.ID]}
		for _, priority := range priorities[f.ID] {
			c.Priority = priority.Why
		}
		p.Cases = append(p.Cases, c)
	}
	return v.show(sheet{Title: fmt.Sprint("Investigation of ", p.Subject), Live: p.Status.Open()}, "investigation", p)
}

func byTest[T any](items []T, test func(T) string) map[string][]T {
	grouped := map[string][]T{}
	for _, item := range items {
		grouped[test(item)] = append(grouped[test(item)], item)
	}
	return grouped
}

// Steps lists every stage: those that have ended, the one that is running, and the rest.
func (p investigationPage) Steps() (steps []investigation.Stage) {
	next := investigation.StageStatus("waiting")
	if p.Status == investigation.StatusRunning {
		next = "running"
	}
	for _, name := range investigation.StageNames() {
		switch i := slices.IndexFunc(p.Stages, func(s investigation.Stage) bool { return s.Name == name }); {
		case i >= 0:
			steps = append(steps, p.Stages[i])
		case p.Status.Open():
			steps, next = append(steps, investigation.Stage{Name: name, Status: next}), "waiting"
		default:
			steps = append(steps, investigation.Stage{Name: name, Status: "not_reached"})
		}
	}
	return steps
}

// Captured returns the try at capturing a source, if there was one.
func (p investigationPage) Captured(url string) *investigation.Capture {
	if i := slices.IndexFunc(p.Captures, func(c investigation.Capture) bool { return c.URL == url }); i >= 0 {
		return &p.Captures[i]
	}
	return nil
}

func audio(ctx context.Context, v *visit) error {
	mp3, err := v.client.Audio(ctx, v.id())
	return v.file("audio/mpeg", mp3, err)
}

// capture shows a stranger's page as its source, so that it cannot run as one of ours.
func capture(ctx context.Context, v *visit) error {
	source, err := v.client.Capture(ctx, v.id())
	return v.file("text/plain; charset=utf-8", source, err)
}

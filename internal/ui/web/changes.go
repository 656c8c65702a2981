package web

import (
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

type quarantinePage struct {
	settings.Quarantine
	// Uncovered says, by id, why the gate blocks a test in spite of its entry.
	Uncovered map[string]string
}

func quarantine(ctx context.Context, v *visit) (err error) {
	var p quarantinePage
	if p.Quarantine, err = v.client.Quarantine(ctx); err == nil {
		p.Uncovered, err = v.client.Uncovered(ctx, p.Quarantine)
	}
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Quarantine"}, "quarantine", p)
}

// listedTest is an entry, and why the gate blocks its test if it does.
type listedTest struct {
	flake.Quarantined
	Uncovered string
}

// Listed returns people's entries or sync's, with those that the gate blocks first.
func (p quarantinePage) Listed(byPerson bool) (tests []listedTest) {
	for _, t := range p.Tests {
		if (t.ExpiresAt != nil) == byPerson {
			tests = append(tests, listedTest{t, p.Uncovered[t.ID]})
		}
	}
	slices.SortStableFunc(tests, func(a, b listedTest) int { return min(1, len(b.Uncovered)) - min(1, len(a.Uncovered)) })
	return tests
}

func reviews(ctx context.Context, v *visit) error {
	list, err := v.client.Reviews(ctx, v.query.Has("ended"), v.cursor(), pageLength)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Review queue"}, "reviews", list)
}

func showAudit(ctx context.Context, v *visit) error {
	read := v.client.Audit
	if v.query.Has("org") {
		read = v.client.OrgAudit
	}
	log, err := read(ctx, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Audit log"}, "audit", log)
}

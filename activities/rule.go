package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// RuleName is the name of the Rule workflow's one activity.
const RuleName = "rule"

// Ruled is the result of Rule.
type Ruled struct {
	starter.RulingResult
	Run   string `json:"run,omitempty"`
	Index *Index `json:"index"`
}

// Rule stores a ruling, unless its workflow was started for one that is stored.
func (a *Investigation) Rule(ctx context.Context, req starter.Ruling) (_ Ruled, err error) {
	defer func() { err = classify(ctx, err) }()
	project, err := a.Store.Project(ctx, flake.ProjectRef{Org: req.Org, Project: req.Project})
	if err != nil {
		return Ruled{}, err
	}
	r, stored, err := project.RulingOf(ctx, owner(ctx))
	if err == nil && !stored {
		r, err = a.rule(ctx, project, req)
	}
	if err != nil {
		return Ruled{}, err
	}
	inv, err := project.Investigation(ctx, r.Investigation)
	if err != nil {
		return Ruled{}, err
	}
	var tests []flake.Test
	for _, id := range r.Tests[:min(len(r.Tests), 100)] {
		found, unread := inv.Snapshot.TestWithID(ctx, id)
		if err = errors.Join(err, unread); len(found) > 0 {
			tests = append(tests, found[0].Test)
		}
	}
	return Ruled{
		RulingResult: starter.RulingResult{ID: r.ID, Summary: fmt.Sprintf("On %s, in %s, %s", r.Subject, r.Investigation, r)}, Run: inv.Run,
		Index: &Index{Subject: r.Subject, Answer: r.String(), Searchable: a.Searchable, Decisions: []string{"ruling", "ruled_" + string(r.Kind)}, Tests: keywords(tests)},
	}, err
}

func (a *Investigation) rule(ctx context.Context, project store.Project, req starter.Ruling) (r flake.IncidentRuling, err error) {
	if strings.TrimSpace(req.By) == "" {
		return r, flake.Errorf(flake.ErrInvalid, `say who rules, as "by": it goes in the audit log`)
	}
	t, err := a.Investigations.Connect(ctx, launch.Work{})
	if err != nil {
		return r, err
	}
	identity, err := t.Identity(ctx, owner(ctx))
	if err != nil {
		return r, err
	}
	by := investigate.Ruler{Note: audit.NewNote(a.Now(), req.By+" ("+identity+")", req.Reason), Workflow: owner(ctx)}
	if flake.RulingKind(req.Kind) == flake.Undone {
		return a.Investigations.Undo(ctx, project, req.Undoes, by)
	}
	return a.Investigations.Rule(ctx, project, req.Investigation, investigation.RulingOnIncident{Kind: flake.RulingKind(req.Kind), Incident: req.Incident, Test: req.Test, ExpiresAt: req.ExpiresAt}, by)
}

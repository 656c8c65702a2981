package investigate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/manage"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Ruler is who rules, when and why.
type Ruler struct {
	audit.Note
	Agent bool
	// Workflow is the one that asks, if any does.
	Workflow store.Owner
}

func (by Ruler) check() error {
	if by.Agent {
		return flake.Errorf(flake.ErrForbidden, "a ruling is for a person, and %s is an agent: ask the person", by.Actor)
	}
	return by.Check()
}

// Rule records a person's word on an incident or a test of an investigation. From then on it
// bears on the decisions on those tests, where they have the errors that they had there.
func (s *Service) Rule(ctx context.Context, project store.Project, id string, req investigation.RulingOnIncident, by Ruler) (r flake.IncidentRuling, err error) {
	r = flake.IncidentRuling{Kind: req.Kind, Reason: by.Why, By: by.Actor, At: by.At.UTC(), Investigation: id}
	if err := by.check(); err != nil {
		return r, err
	}
	if r.ExpiresAt, err = expiryOf(req, r.At); err != nil {
		return r, err
	}
	stored, err := project.Investigation(ctx, id)
	if err != nil {
		return r, err
	}
	inv, err := stored.Read(ctx)
	if err != nil {
		return r, err
	}
	target, err := targetOf(inv, req)
	if err != nil {
		return r, err
	}
	var ruled map[store.Test][]flake.Signature
	if r.Subject = "the whole investigation"; len(target.Tests) > 0 {
		r.Tests, r.Error, r.Subject = target.Tests, target.Error, flake.Clip(target.Example.String(), 200)+investigation.IncidentEntry{Tests: target.Tests}.Extent()
		if ruled, r.AsOf, err = errorsOf(ctx, stored, inv.Tests, target); err != nil {
			return r, err
		}
	}
	if r.ExpiresAt != nil {
		if err := checkHarmless(ctx, project, ruled, r.At); err != nil {
			return r, err
		}
	}
	return s.addRuling(ctx, project, r, ruled, by)
}

// Undo takes a ruling back. Both stay on record.
func (s *Service) Undo(ctx context.Context, project store.Project, id int64, by Ruler) (flake.IncidentRuling, error) {
	old, err := project.Ruling(ctx, id)
	if err := cmp.Or(by.check(), err); err != nil {
		return old, err
	} else if old.Kind == flake.Undone {
		return old, flake.Errorf(flake.ErrInvalid, "ruling %d is itself an undoing: rule again instead", id)
	}
	r := flake.IncidentRuling{Kind: flake.Undone, Undoes: id, Reason: by.Why, By: by.Actor, At: by.At.UTC(), Investigation: old.Investigation, Subject: old.Subject, Tests: old.Tests}
	return s.addRuling(ctx, project, r, nil, by)
}

func (s *Service) addRuling(ctx context.Context, project store.Project, r flake.IncidentRuling, ruled map[store.Test][]flake.Signature, by Ruler) (flake.IncidentRuling, error) {
	r, err := project.AddRuling(ctx, r, ruled, by.Workflow)
	if err == nil && by.Workflow == (store.Owner{}) {
		_ = s.putInHistory(ctx, project, r) // it holds while Temporal is down, and the dispatcher tries again
	}
	return r, err
}

func (s *Service) putInHistory(ctx context.Context, project store.Project, r flake.IncidentRuling) error {
	t, err := s.Connect(ctx, launch.Work{Subject: r.WorkflowID, WorkflowID: r.WorkflowID})
	if err == nil {
		err = t.StartRuling(ctx, project.ProjectRef, r)
	}
	if err != nil {
		return err
	}
	return project.MarkInHistory(ctx, r.ID)
}

// putAllInHistory starts the workflows of the rulings that were made while Temporal was down.
func (s *Service) putAllInHistory(ctx context.Context) error {
	waiting, err := s.Store.RulingsNotInHistory(ctx)
	for ref, ids := range waiting {
		project, err := s.Store.Project(ctx, ref)
		for i := 0; i < len(ids) && err == nil; i++ {
			var r flake.IncidentRuling
			if r, err = project.Ruling(ctx, ids[i]); err == nil {
				err = s.putInHistory(ctx, project, r)
			}
		}
		if err != nil {
			return fmt.Errorf("put a ruling of %s in a history: %w", ref.Project, err)
		}
	}
	return err
}

func expiryOf(req investigation.RulingOnIncident, now time.Time) (*time.Time, error) {
	const day = 24 * time.Hour
	usual, isKind := map[flake.RulingKind]time.Duration{flake.RuledFlaky: 14 * day, flake.RuledInfrastructure: day, flake.RuledReal: 0, flake.Noted: 0}[req.Kind]
	switch length := req.ExpiresAt.Sub(now); {
	case !isKind:
		return nil, flake.Errorf(flake.ErrInvalid, "%q is no kind of ruling: choose real, flaky, infrastructure or note", req.Kind)
	case usual == 0 && !req.ExpiresAt.IsZero():
		return nil, flake.Errorf(flake.ErrInvalid, "only flaky and infrastructure expire: leave the expiry out")
	case usual == 0:
		return nil, nil
	case req.ExpiresAt.IsZero():
		return new(now.Add(usual)), nil
	case length <= 0 || length > 90*day:
		return nil, flake.Errorf(flake.ErrInvalid, "the expiry %s is past, or over 90 days away: give one within that time", flake.FormatTime(req.ExpiresAt))
	default:
		return new(req.ExpiresAt.UTC()), nil
	}
}

// targetOf returns the incident that a request means, or one made of its test. For a note on the whole, it has no tests.
func targetOf(inv investigation.Investigation, req investigation.RulingOnIncident) (none investigation.IncidentEntry, _ error) {
	switch {
	case req.Incident != 0 && req.Test != "":
		return none, flake.Errorf(flake.ErrInvalid, "give an incident or a test, not both")
	case req.Incident == 0 && req.Test == "" && req.Kind == flake.Noted:
		return none, nil
	case len(inv.Tests) == 0:
		return none, flake.Errorf(flake.ErrConflict, "investigation %s has no verdict to rule on: it is %s", inv.ID, inv.Status)
	case req.Incident < 0 || req.Incident > len(inv.Incidents):
		return none, flake.Errorf(flake.ErrInvalid, "investigation %s has %s: give the number of one, or name a test", inv.ID, flake.Plural(len(inv.Incidents), "incident"))
	case req.Incident > 0 || req.Test == "" && len(inv.Incidents) == 1:
		return inv.Incidents[max(req.Incident, 1)-1], nil
	}
	var fitting []flake.Finding
	for _, f := range inv.Tests {
		if f.ID == req.Test || f.String() == req.Test {
			fitting = []flake.Finding{f}
			break
		} else if strings.Contains(f.String(), req.Test) {
			fitting = append(fitting, f)
		}
	}
	if req.Test == "" && len(fitting) > 1 {
		return none, flake.Errorf(flake.ErrInvalid, "investigation %s has %s: say which incident, or which test", inv.ID, flake.Plural(len(fitting), "test"))
	} else if len(fitting) != 1 {
		return none, flake.Errorf(flake.ErrInvalid, "%q fits %d of the tests of investigation %s: give one's id or whole name", req.Test, len(fitting), inv.ID)
	}
	f := fitting[0]
	text := cmp.Or(flake.WorstFailures(inv.Failures)[f.ID].Signature, f.Signature)
	return investigation.IncidentEntry{Example: f.Test, Tests: []string{f.ID}, Error: flake.Clip(flake.FirstLine(text), 200)}, nil
}

// errorsOf reads an incident's errors from the frozen evidence: those of the run, or else the one that each verdict is about.
func errorsOf(ctx context.Context, inv store.Investigation, findings []flake.Finding, in investigation.IncidentEntry) (map[store.Test][]flake.Signature, time.Time, error) {
	w, err := inv.Evidence(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	ruled := map[store.Test][]flake.Signature{}
	for _, h := range w.Histories {
		at := slices.IndexFunc(findings, func(f flake.Finding) bool { return f.ID == h.Test.ID })
		if at < 0 || !slices.Contains(in.Tests, h.Test.ID) {
			continue
		}
		tests, err := inv.Snapshot.TestWithID(ctx, h.Test.ID)
		if len(tests) == 0 {
			return nil, w.AsOf, cmp.Or(err, flake.Errorf(flake.ErrConflict, "the test %s is no longer on record: investigate again", h.Test))
		}
		for _, chain := range slices.Backward(w.FailuresOf(&h)) {
			failure, _ := chain.LastFailure()
			inRun := inv.Run == w.Runs[chain.Run].ID && (len(in.Envs) == 0 || chain.Env == "" || slices.Contains(in.Envs, chain.Env))
			if !inRun && (inv.Run != "" || failure.Signature != findings[at].Signature || len(ruled[tests[0]]) > 0) {
				continue
			}
			for _, l := range chain.Links {
				if l.Outcome == flake.Failed && (l.Signature != "" || failure.Signature == "") { // some runners write down only the last error
					ruled[tests[0]] = append(ruled[tests[0]], flake.Signature{Text: l.Signature, Errors: l.Errors})
				}
			}
		}
	}
	if len(ruled) == 0 {
		return nil, w.AsOf, flake.Errorf(flake.ErrConflict, "%s has no failure in investigation %s, so there is no error to rule on", in.Example, inv.ID)
	}
	return ruled, w.AsOf, nil
}

// checkHarmless refuses a ruling that is meant to let failures pass, and could not.
func checkHarmless(ctx context.Context, project store.Project, ruled map[store.Test][]flake.Signature, now time.Time) error {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return err
	}
	tests := slices.SortedFunc(maps.Keys(ruled), store.CompareTests)
	newest, err := snapshot.Newest(ctx, store.EndOfTime)
	if err != nil {
		return err
	}
	w, err := snapshot.Window(ctx, tests, newest, store.Outcomes)
	if err == nil {
		err = snapshot.AddRulings(ctx, w.Histories, tests, now)
	}
	if err != nil {
		return err
	}
	for i, f := range rules.Judge(w, "") {
		if err := manage.CheckExcusable(f, &w.Histories[i]); err != nil {
			return err
		}
		if earlier, ok := rules.RuledReal(w, &w.Histories[i], ruled[tests[i]]); ok {
			return flake.Errorf(flake.ErrConflict, "%s has ruled this error of %s real: if that is wrong, first undo ruling %d", earlier.By, f, earlier.ID)
		}
		if slices.ContainsFunc(ruled[tests[i]], func(s flake.Signature) bool { return signature.GapOf(s.Link()) != "" }) {
			return flake.Errorf(flake.ErrConflict, "the error of %s is missing or too long, so no later one could be shown to be the same: quarantine the test instead", f)
		}
	}
	return nil
}

package activities

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/starter"
)

// onFile runs a step on a test's file, and then saves and shows how far its repair has got.
func onFile[T any](ctx context.Context, a *Repair, s Suspect, step func(*repair.Lab, *repair.CaseFile) (T, error)) (T, error) {
	return inLab(ctx, a, s.Bench, func(lab *repair.Lab) (result T, err error) {
		f, err := lab.Load(s.Test)
		if err != nil {
			return result, err
		}
		a.begin(ctx, s, f)
		stop := a.keepRecorded(ctx, f.Record)
		result, err = step(lab, f)
		if stop(); err != nil {
			return result, err
		}
		return result, a.save(ctx, s, f)
	})
}

// keepRecorded saves a record again and again until stop is called, so that its repair is seen to be alive.
func (a *Repair) keepRecorded(ctx context.Context, r repairs.Repair) (stop func()) {
	r.Patches = slices.Clone(r.Patches) // which the step changes
	ctx, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(repairs.Pulse):
				a.record(ctx, r)
			}
		}
	})
	return func() { cancel(); saving.Wait() }
}

// begin starts the record of a repair, unless it has one.
func (a *Repair) begin(ctx context.Context, s Suspect, f *repair.CaseFile) {
	if execution := activity.GetInfo(ctx).WorkflowExecution; f.Record.ID == "" {
		f.Begin(fmt.Sprintf("rep-%.6x", sha256.Sum256([]byte(execution.RunID+s.Test))), execution.ID, s.Request.Commit)
		f.Record.WorkflowRunID = execution.RunID
		a.Say("repairing " + s.Test)
	}
}

func (a *Repair) save(ctx context.Context, s Suspect, f *repair.CaseFile) error {
	if err := f.Save(checkout.Workspace(s.Workspace)); err != nil {
		return err
	}
	a.record(ctx, f.Record)
	return nil
}

// record only warns of a failure, since the repair is worth more than its record.
func (a *Repair) record(ctx context.Context, r repairs.Repair) {
	if _, err := a.Project.SaveRepair(ctx, r); err != nil && ctx.Err() == nil {
		a.Say(fmt.Sprintf("the repair's record was not stored: %v", err))
	}
}

// PatchRef names one patch of a test, counting from 1.
type PatchRef struct {
	Suspect
	Number int `json:"patch"`
}

// Proposed is the result of Patch. It has no source if there is no such patch.
type Proposed struct {
	Source  string `json:"source,omitempty"`
	Summary string `json:"summary"`
}

// Patch makes a test's next patch.
func (a *Repair) Patch(ctx context.Context, at PatchRef) (Proposed, error) {
	return onFile(ctx, a, at.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (_ Proposed, err error) {
		switch {
		case len(f.Tries) >= at.Number || len(f.Reproducers) == 0:
		case at.OwnPatch:
			err = lab.Adopt(ctx, f, a.OwnPatch)
		default:
			err = lab.NextPatch(ctx, f, a.permittedModel(ctx, f))
		}
		if err != nil || len(f.Tries) < at.Number {
			return Proposed{Summary: "There is nothing more to try."}, err
		}
		patch := f.Record.Patches[at.Number-1]
		return Proposed{patch.Source, patch.Summary}, nil
	})
}

// Checked is the result of Verify.
type Checked struct {
	Outcome repairs.Proof   `json:"outcome"`
	Why     string          `json:"why"`
	Checks  []repairs.Check `json:"checks"`
}

// Verify tries to prove a patch.
func (a *Repair) Verify(ctx context.Context, at PatchRef) (Checked, error) {
	return onFile(ctx, a, at.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (Checked, error) {
		policy, err := a.Project.Policy(ctx)
		if errors.Is(err, flake.ErrNotFound) {
			policy, err = settings.DefaultPolicy(), nil
		}
		if err == nil {
			err = lab.Verify(ctx, f, at.Number, policy.EditLimits, at.budget())
		}
		patch := f.Record.Patches[at.Number-1]
		return Checked{patch.Outcome, patch.Why, patch.Checks}, err
	})
}

// Delivery is the input of Deliver.
type Delivery struct {
	Suspect
	// Problem, if set, says what has cut the repair short.
	Problem string `json:"problem,omitempty"`
}

// Deliver ends a repair, and puts a patch that works on a new branch.
func (a *Repair) Deliver(ctx context.Context, d Delivery) (starter.Repair, error) {
	if d.Problem != "" {
		// If this fails too, the repair ends as unproven.
		_, _ = onFile(ctx, a, d.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (struct{}, error) {
			return struct{}{}, lab.Salvage(ctx, f, d.Problem)
		})
		r, err := a.giveUp(ctx, d)
		return r, classify(ctx, err)
	}
	return onFile(ctx, a, d.Suspect, func(lab *repair.Lab, f *repair.CaseFile) (starter.Repair, error) {
		err := lab.Conclude(ctx, f, d.budget())
		return publicRepair(f.Record), err
	})
}

// giveUp opens no lab, since that may be what has failed.
func (a *Repair) giveUp(ctx context.Context, d Delivery) (starter.Repair, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f, err := repair.LoadCaseFile(checkout.Workspace(d.Workspace), d.Test)
	if err != nil {
		return starter.Repair{}, err
	}
	a.begin(ctx, d.Suspect, f)
	f.GiveUp(d.Problem)
	a.Say("  " + f.Record.Why)
	return publicRepair(f.Record), a.save(ctx, d.Suspect, f)
}

func publicRepair(r repairs.Repair) starter.Repair {
	return starter.Repair{ID: r.ID, Test: r.Test, Outcome: string(r.Outcome), Why: r.Why, Cause: r.Cause, Branch: r.Branch}
}

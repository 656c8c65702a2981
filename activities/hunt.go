package activities

import (
	"context"
	"fmt"
	"strings"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/starter"
)

// Detected is the result of Detect.
type Detected struct {
	Runner      string   `json:"runner"`
	Tests       int      `json:"tests"`
	Runs        int      `json:"runs"`
	Catches     float64  `json:"catches_rate"`
	EvidenceRun string   `json:"evidence_run"`
	Suspects    []string `json:"suspects"`
	LeftOut     []string `json:"left_out"`
}

// Detect runs the suite many times, and stores the results as the attempts of one
// run. As runs of their own, a few unlucky orders in a row would look like a break.
// A repair that the planner started stores none, or it would feed on its own runs.
func (a *Repair) Detect(ctx context.Context, bench Bench) (Detected, error) {
	return inLab(ctx, a, bench, func(lab *repair.Lab) (Detected, error) {
		found := Detected{Runner: lab.Name(), Suspects: []string{}}
		evidenceRun := flake.HuntEnv + "-" + strings.ReplaceAll(activity.GetInfo(ctx).WorkflowExecution.RunID, "-", "")[20:]
		req := bench.Request
		search := repair.Search{Tests: req.Tests, SkipMissing: req.SkipMissing, Runs: req.Runs, Budget: bench.budget(), Seed: req.Seed}
		forIssue := bench.Request.Issue != ""
		d, err := lab.Detect(ctx, search, func(run int, report string) error {
			if forIssue {
				return nil
			}
			return a.Project.IngestFile(ctx, flake.Origin{
				Run: flake.Run{ID: evidenceRun, Commit: bench.Request.Commit, Branch: bench.Branch},
				Job: flake.HuntEnv, Env: flake.HuntEnv, Attempt: int64(run),
			}, report)
		})
		if err != nil {
			return found, err
		}
		const mostLeftOut = 100
		idle := d.Idle()
		found.Tests, found.Runs, found.Catches = len(d.Units)-len(idle), d.Runs, flake.Catches(d.Runs)
		found.LeftOut = append(append([]string{}, d.Unloadable...), idle...)
		found.LeftOut = found.LeftOut[:min(mostLeftOut, len(found.LeftOut))]
		if d.Stored && !forIssue {
			found.EvidenceRun = evidenceRun
		}
		for _, suspect := range d.Suspects {
			found.Suspects = append(found.Suspects, suspect.Test.ID())
		}
		return found, nil
	})
}

// Suspect is the input of the steps that are about one test.
type Suspect struct {
	Bench
	Test string `json:"test"`
}

// Reproduce finds out what makes one test fail.
func (a *Repair) Reproduce(ctx context.Context, s Suspect) (starter.Flake, error) {
	return inLab(ctx, a, s.Bench, func(lab *repair.Lab) (starter.Flake, error) {
		f, err := lab.Reproduce(ctx, s.Test, s.budget())
		return publicFlake(f), err
	})
}

// Diagnosed is the result of Diagnose.
type Diagnosed struct {
	Summary   string              `json:"summary"`
	Diagnoses []starter.Diagnosis `json:"diagnoses"`
}

// Diagnose asks the model for a cause, beside those that rules have found.
func (a *Repair) Diagnose(ctx context.Context, s Suspect) (Diagnosed, error) {
	return inLab(ctx, a, s.Bench, func(lab *repair.Lab) (Diagnosed, error) {
		f, err := lab.Load(s.Test)
		if err != nil {
			return Diagnosed{}, err
		}
		model := a.permittedModel(ctx, f)
		if model == nil {
			lab.Say("  %s", f.Unasked)
			return Diagnosed{f.Unasked, publicFlake(f.Flake).Diagnoses}, nil
		}
		summary, err := lab.Diagnose(ctx, f, model)
		if err != nil {
			return Diagnosed{}, err
		}
		return Diagnosed{summary, publicFlake(f.Flake).Diagnoses}, f.Save(lab.Workspace)
	})
}

// permittedModel returns the model if the AI policy now lets it see source and
// output. If not, the file says why.
func (a *Repair) permittedModel(ctx context.Context, f *repair.CaseFile) repair.Model {
	if a.Model == nil {
		f.Unasked = "No model is configured to try more."
		return nil
	}
	provider, _ := a.Model.Name()
	if policy, err := a.Project.AIPolicy(ctx); err != nil {
		f.Unasked = "No model was asked, as the AI policy could not be read."
	} else if !policy.SharesText(provider) {
		f.Unasked = fmt.Sprintf("No model was asked: sending it source takes `inquest admin ai-policy --enable --failure-text %s`.", provider)
	} else {
		return a.Model
	}
	return nil
}

package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repair"
	"github.com/inquest-ci/inquest/internal/repair/golang"
	"github.com/inquest-ci/inquest/internal/repair/pytest"
	"github.com/inquest-ci/inquest/starter"
)

// The names of the Repair workflow's activities.
const (
	PrepareName   = "prepare"
	DetectName    = "detect"
	ReproduceName = "reproduce"
	CleanUpName   = "clean_up"
)

// Repair holds the activities of the Repair workflow. It is bound to one checkout,
// so no workflow's input can have it run another's code.
type Repair struct {
	Checkout repair.Checkout
	// Runner is "pytest" or "go", or empty to tell by the folder.
	Runner string
	// Ingest stores a report as evidence.
	Ingest func(ctx context.Context, origin flake.Origin, report string) error
	// Say tells whoever is watching what is going on.
	Say func(message string)
}

// Bench is where a repair works, and on what.
type Bench struct {
	Workspace string                `json:"workspace"`
	Request   starter.RepairRequest `json:"request"`
}

// Prepare makes a workspace. The copy is left to the steps that need it, so
// that there is none yet for a crash here to leave behind.
func (*Repair) Prepare(_ context.Context, req starter.RepairRequest) (Bench, error) {
	workspace, err := repair.NewWorkspace()
	return Bench{string(workspace), req}, err
}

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
func (a *Repair) Detect(ctx context.Context, bench Bench) (Detected, error) {
	return inLab(ctx, a, bench, func(lab *repair.Lab) (Detected, error) {
		found := Detected{Runner: lab.Name(), Suspects: []string{}}
		evidenceRun := "hunt-" + strings.ReplaceAll(activity.GetInfo(ctx).WorkflowExecution.RunID, "-", "")[20:]
		d, err := lab.Detect(ctx, bench.Request, func(run int, report string) error {
			return a.Ingest(ctx, flake.Origin{
				Run: flake.Run{ID: evidenceRun, Commit: bench.Request.Commit, Branch: a.Checkout.Branch},
				Job: "hunt", Env: "hunt", Attempt: int64(run),
			}, report)
		})
		if err != nil {
			return found, err
		}
		const mostLeftOut = 100
		idle := d.Idle()
		found.Tests, found.Runs, found.Catches = len(d.Units)-len(idle), d.Runs, repair.Catches(d.Runs)
		found.LeftOut = append(append([]string{}, d.Unloadable...), idle...)
		found.LeftOut = found.LeftOut[:min(mostLeftOut, len(found.LeftOut))]
		if d.Stored {
			found.EvidenceRun = evidenceRun
		}
		for _, suspect := range d.Suspects {
			found.Suspects = append(found.Suspects, suspect.Test.ID())
		}
		return found, nil
	})
}

// Suspect is the input of Reproduce.
type Suspect struct {
	Bench
	Test string `json:"test"`
}

// Reproduce finds out what makes one test fail.
func (a *Repair) Reproduce(ctx context.Context, s Suspect) (starter.Flake, error) {
	return inLab(ctx, a, s.Bench, func(lab *repair.Lab) (starter.Flake, error) {
		return lab.Reproduce(ctx, s.Test, time.Duration(s.Request.BudgetSeconds)*time.Second)
	})
}

// CleanUp removes the workspace.
func (*Repair) CleanUp(ctx context.Context, bench Bench) error {
	defer heartbeat(ctx)()
	return classify(ctx, repair.Workspace(bench.Workspace).Remove())
}

// inLab runs a step in the bench's copy of the checkout.
func inLab[T any](ctx context.Context, a *Repair, bench Bench, step func(*repair.Lab) (T, error)) (result T, err error) {
	defer heartbeat(ctx)()
	lab := &repair.Lab{Workspace: repair.Workspace(bench.Workspace), Say: func(format string, args ...any) { a.Say(fmt.Sprintf(format, args...)) }}
	dir, err := a.Checkout.Open(ctx, lab.Workspace, bench.Request.Commit)
	if err == nil {
		lab.Runner, err = a.runner(ctx, dir, lab.Workspace)
	}
	if err == nil {
		result, err = step(lab)
	}
	if unrunnable, ok := errors.AsType[*repair.Unrunnable](err); ok && ctx.Err() == nil {
		a.Say(unrunnable.Output)
	}
	return result, classify(ctx, err)
}

// runner takes a folder for Go's if it or one above it in the copy has a go.mod.
func (a *Repair) runner(ctx context.Context, dir string, w repair.Workspace) (repair.Runner, error) {
	guess := "pytest"
	for above := dir; above != string(w) && above != filepath.Dir(above); above = filepath.Dir(above) {
		if repair.Exists(filepath.Join(above, "go.mod")) {
			guess = "go"
		}
		if repair.Exists(filepath.Join(above, "pytest.ini")) || repair.Exists(filepath.Join(above, "pyproject.toml")) {
			break
		}
	}
	if cmp.Or(a.Runner, guess) == "go" {
		return golang.New(ctx, dir, w)
	}
	return pytest.New(ctx, dir, filepath.Join(a.Checkout.Root, a.Checkout.Folder), w)
}

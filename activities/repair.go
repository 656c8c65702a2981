package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/repo/bisection"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/repo/repair/command"
	"github.com/inquest-ci/inquest/internal/repo/repair/golang"
	"github.com/inquest-ci/inquest/internal/repo/repair/pytest"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
	"github.com/inquest-ci/inquest/internal/wire/views"
	"github.com/inquest-ci/inquest/starter"
)

// The names of the Repair workflow's activities.
const (
	PrepareName     = "prepare"
	DetectName      = "detect"
	ReproduceName   = "reproduce"
	DiagnoseName    = "diagnose"
	PatchName       = "patch"
	VerifyName      = "verify"
	DeliverName     = "deliver"
	PullRequestName = "pull_request"
	CleanUpName     = "clean_up"
)

// Repair holds the activities of the Repair and Bisect workflows. It is bound to one checkout,
// so no workflow's input can have it run another's code.
type Repair struct {
	Checkout checkout.Checkout
	// Runner names the test runner, or is empty to tell by the folder.
	Runner string
	// OwnPatch, if set, is a diff to verify in the place of any other patch.
	OwnPatch []byte
	// Commands are for bisections. MayFetch lets one fetch commits that the checkout lacks.
	Commands bisection.Commands
	MayFetch bool
	Project  Project
	// Model and GitHub are nil if they are not configured.
	Model  repair.Model
	GitHub *github.Client
	// Say tells whoever is watching what is going on.
	Say func(message string)

	// lab is the last that was used. Its runner has processes that are slow to start.
	lab *repair.Lab
	mu  sync.Mutex
	// searchers has the *searcher of each bisection that is under way, by its workspace.
	searchers sync.Map
}

// Project is where a repair's policies come from and its evidence goes.
type Project interface {
	Policy(context.Context) (settings.Policy, error)
	AIPolicy(context.Context) (settings.AIPolicy, error)
	IngestFile(ctx context.Context, origin flake.Origin, path string) error
	Profile(ctx context.Context, test string, view client.View) (views.Profile, error)
	SaveSources(context.Context, flake.Sources) (flake.SourcesReceipt, error)
	SaveRepair(context.Context, repairs.Repair) (repairs.Repair, error)
}

// Bench is where a repair works, and on what.
type Bench struct {
	Workspace string `json:"workspace"`
	// Request has its defaults filled in, and the id of its commit.
	Request starter.RepairRequest `json:"request"`
	Branch  string                `json:"branch"`
	// Model says that one is configured, and OwnPatch that the user's patch is to be verified.
	Model    bool `json:"model,omitempty"`
	OwnPatch bool `json:"own_patch,omitempty"`
}

func (b Bench) budget() time.Duration { return time.Duration(b.Request.BudgetSeconds) * time.Second }

// Prepare checks a request, and makes a workspace. The copy is left to the steps that
// need it, so that there is none yet for a crash here to leave behind.
func (a *Repair) Prepare(ctx context.Context, req starter.RepairRequest) (Bench, error) {
	bench, err := a.prepare(ctx, req)
	return bench, classify(ctx, err)
}

func (a *Repair) prepare(ctx context.Context, req starter.RepairRequest) (bench Bench, err error) {
	req.Runs, req.BudgetSeconds, req.Seed = cmp.Or(req.Runs, 20), cmp.Or(req.BudgetSeconds, 60), cmp.Or(req.Seed, 1)
	switch {
	case req.Runs < 1 || req.Runs > 1000 || req.BudgetSeconds < 1:
		return bench, flake.Errorf(flake.ErrInvalid, "give runs from 1 to 1000, and a budget of 1 second or more")
	case req.PullRequest && !req.Fix:
		return bench, flake.Errorf(flake.ErrInvalid, "a pull request needs a fix: set fix too")
	}
	if req.Commit, err = a.Checkout.Resolve(ctx, cmp.Or(req.Commit, "HEAD")); err != nil {
		return bench, err
	}
	bench = Bench{Request: req, Model: a.Model != nil && a.OwnPatch == nil, OwnPatch: a.OwnPatch != nil}
	if bench.Branch, err = a.Checkout.Branch(ctx); err != nil {
		return bench, err
	}
	if req.PullRequest { // found out now, not after the work is done
		if _, _, err := a.target(ctx, bench); err != nil {
			return bench, err
		}
	}
	workspace, err := checkout.NewWorkspace()
	bench.Workspace = string(workspace)
	return bench, err
}

// CleanUp ends the records of repairs that were cut short, and removes the workspace.
func (a *Repair) CleanUp(ctx context.Context, bench Bench) error {
	a.Close()
	workspace := checkout.Workspace(bench.Workspace)
	unfinished, err := repair.Unfinished(workspace)
	for _, f := range unfinished {
		f.GiveUp("The repair was cancelled, or failed, before it ended.")
		a.record(ctx, f.Record)
	}
	return classify(ctx, errors.Join(err, workspace.Remove()))
}

// Close ends the processes that the activities have kept.
func (a *Repair) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closeLab()
}

func (a *Repair) closeLab() {
	if a.lab != nil {
		a.lab.Close()
		a.lab = nil
	}
}

// inLab runs a step in the bench's copy of the checkout.
func inLab[T any](ctx context.Context, a *Repair, bench Bench, step func(*repair.Lab) (T, error)) (result T, err error) {
	a.mu.Lock() // an attempt that has timed out may still be ending
	defer a.mu.Unlock()
	if a.lab == nil || a.lab.Workspace != checkout.Workspace(bench.Workspace) {
		a.closeLab()
		a.lab, err = a.openLab(ctx, bench)
	}
	if err == nil {
		result, err = step(a.lab)
	}
	if unrunnable, ok := errors.AsType[*repair.Unrunnable](err); ok && ctx.Err() == nil {
		a.Say(unrunnable.Output)
	}
	if err != nil { // the next attempt starts from a clean copy
		a.closeLab()
	}
	return result, classify(ctx, err)
}

func (a *Repair) openLab(ctx context.Context, bench Bench) (*repair.Lab, error) {
	lab := &repair.Lab{
		Workspace: checkout.Workspace(bench.Workspace), Checkout: a.Checkout, Base: bench.Request.Commit,
		Expect: func(ctx context.Context, step time.Duration) { activity.RecordHeartbeat(ctx, step) },
		Say:    func(format string, args ...any) { a.Say(fmt.Sprintf(format, args...)) },
	}
	dir, err := a.Checkout.Open(ctx, lab.Workspace, lab.Base)
	if err != nil {
		return nil, err
	}
	switch name := cmp.Or(a.Runner, runner.UsualRunner(runner.Folder(dir))); {
	case name == "go":
		lab.Runner, err = golang.New(ctx, dir, lab.Base, lab.Workspace)
	case name == "pytest":
		lab.Runner, err = pytest.New(ctx, dir, a.Checkout.Dir(), lab.Workspace)
	case command.Drives(name):
		lab.Runner = command.New(name, dir, a.Checkout, lab.Workspace)
	default:
		err = flake.Errorf(flake.ErrInvalid, "tests that %s runs cannot be hunted: if another runner has tests here, name it with --runner", name)
	}
	if err != nil {
		return nil, err
	}
	return lab, nil
}

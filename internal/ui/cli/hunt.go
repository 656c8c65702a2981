package cli

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/starter"
)

// huntOptions are those of hunt, and of fix, which begins with one.
var huntedRunners = []string{"pytest", "go", "vitest", "jest", "surefire"}

type huntOptions struct {
	app.RepairConfig
	starter.RepairRequest
	budget time.Duration
}

func huntCommand(c *console.Console) *cobra.Command {
	var o huntOptions
	cmd := &cobra.Command{
		Use:   "hunt [DIR]",
		Short: "Find the flaky tests of a checkout, and what makes each fail",
		Long: `Run a checkout's tests repeated, shuffled and under load. For each that
fails, find what makes it fail, a command that reproduces it, and the lines to look at.

It runs the repository's code, in a disposable copy of HEAD. Your files, index and
branch are not touched. If it is killed, the same command carries on.`,
		Example: "  inquest hunt\n  inquest hunt services/cart --test test_total --budget 5m\n  inquest hunt --known",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.check(); err != nil {
				return err
			}
			if err := o.find(cmd.Context(), c, append(args, ".")[0]); err != nil {
				return err
			}
			return o.run(cmd.Context(), c, func(_ *client.Client, result starter.RepairResult) error {
				return c.Show(result, func(p *console.Page) { drawHunt(p, result) })
			})
		},
	}
	o.bind(cmd)
	return cmd
}

func (o *huntOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Tests, "test", nil, "look only at this `test`: its id, its suite::name, or a part of either; repeatable")
	flags.BoolVar(&o.SkipMissing, "known", false, "look only at the tests that the project's verdicts call flaky")
	flags.IntVar(&o.Runs, "runs", 20, "the most runs of the suite")
	flags.DurationVar(&o.budget, "budget", time.Minute, "the time for those runs, and again for a closer look at each test")
	flags.Int64Var(&o.Seed, "seed", 1, "picks the shuffles; another gives other orders")
	flags.StringVar(&o.Runner, "runner", "", "pytest, go, vitest, jest or surefire (default: as the folder's files tell)")
	console.Offer(cmd, "runner", huntedRunners...)
	cmd.MarkFlagsMutuallyExclusive("test", "known")
}

func (o *huntOptions) check() error {
	switch o.BudgetSeconds = int(o.budget.Seconds()); {
	case o.Runs < 1 || o.Runs > 1000 || o.BudgetSeconds < 1 || o.Seed < 1:
		return errors.New("give --runs from 1 to 1000, a --budget of 1s or more, and a --seed of 1 or more")
	case o.Runner != "" && !slices.Contains(huntedRunners, o.Runner):
		return fmt.Errorf("--runner is %q: use one of %s", o.Runner, strings.Join(huntedRunners, ", "))
	case slices.Contains(o.Tests, ""):
		return errors.New("--test is empty: give a test's name, or leave the flag out")
	}
	return nil
}

// find settles on a folder's checkout, as its HEAD has it.
func (o *huntOptions) find(ctx context.Context, c *console.Console, dir string) (err error) {
	if o.Checkout, err = checkout.Find(ctx, dir); err != nil {
		return err
	}
	if o.Commit, err = o.Checkout.Resolve(ctx, "HEAD"); err != nil {
		return err
	}
	dirty, err := o.Checkout.Dirty(ctx)
	if dirty {
		c.Warn("the checkout has uncommitted changes, which are left out: tests run in a copy of " + flake.ShortCommit(o.Commit))
	}
	return err
}

// run runs the workflow, and hands its result to show.
func (o *huntOptions) run(ctx context.Context, c *console.Console, show func(*client.Client, starter.RepairResult) error) error {
	return runTests(ctx, c, func(ctx context.Context, a *app.App, api *client.Client) (err error) {
		if o.Project = api; o.SkipMissing {
			if o.Tests, err = knownFlakes(ctx, api); err != nil {
				return err
			}
		}
		result, err := a.Repair(ctx, o.RepairConfig, o.RepairRequest)
		if err != nil {
			return err
		}
		return show(api, result)
	})
}

// runTests is the frame of a command whose workflow runs a checkout's tests in this process.
func runTests(ctx context.Context, c *console.Console, run func(context.Context, *app.App, *client.Client) error) error {
	if !signal.Ignored(syscall.SIGHUP) { // tests are in a group of their own, which a closing terminal does not reach
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	return withApp(ctx, appConfig(c), func(a *app.App) error {
		api, err := c.Client(a, c.Project)
		if err == nil {
			err = run(ctx, a, api)
		}
		if ctx.Err() != nil {
			c.Notice("inquest: cancelled")
			return console.Exit(console.ExitFailed)
		}
		return err
	})
}

func knownFlakes(ctx context.Context, api *client.Client) (names []string, err error) {
	report, err := api.Report(ctx, client.View{}, false)
	for _, f := range report.Tests {
		if f.Verdict == flake.Flaky {
			names = append(names, f.Suite+"::"+f.Name)
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("project %q has no flaky test on record: leave out --known to look for some", report.Project)
	}
	return names, err
}

func drawHunt(p *console.Page, r starter.RepairResult) {
	p.Line(0, console.Bold.Text(r.Summary))
	for _, f := range r.Flaky {
		p.Heading(console.Yellow.Text(f.Kind), console.Plain.Text("  "), console.Name.Text(f.Test))
		p.Line(1, console.Plain.Text(f.Why))
		load := ""
		if f.Load {
			load = ", with every processor kept busy"
		}
		p.Line(1, console.Plain.Sprintf("This failed %d of %s%s:", f.Failures, flake.Plural(f.Runs, "run"), load))
		p.Block(f.Reproduce)
		for i, d := range f.Diagnoses {
			p.Line(1, console.Dim.Text([]string{"likely cause: ", "or: "}[min(i, 1)]), console.Bold.Text(d.Cause))
			for _, line := range d.Lines {
				p.Line(2, console.Name.Sprintf("%s:%d", line.File, line.Line), console.Plain.Text(" "+line.What))
			}
		}
		if len(f.Diagnoses) == 0 {
			p.Line(1, console.Dim.Text("Nothing in its source points to a cause."))
		}
	}
	drawRest(p, r)
}

// drawRest shows what is no flake, or was not looked at.
func drawRest(p *console.Page, r starter.RepairResult) {
	for _, f := range r.NotReproduced {
		p.Heading(console.Cyan.Text(f.Kind), console.Plain.Text("  "), console.Name.Text(f.Test))
		p.Line(1, console.Plain.Text(f.Why))
	}
	p.Gap()
	if len(r.Failing) > 0 {
		p.Line(0, console.Red.Text("Failing every time, so not flaky: "), console.Name.Text(flake.Some(r.Failing, 5)))
	}
	if len(r.Unexamined) > 0 {
		p.Line(0, console.Yellow.Text("Also failed; look at them with --test: "), console.Name.Text(flake.Some(r.Unexamined, 5)))
	}
	if len(r.LeftOut) > 0 {
		p.Line(0, console.Yellow.Text("Left out, as they do not load, are skipped or are never reached: "), console.Name.Text(flake.Some(r.LeftOut, 5)))
	}
	stored := "No results were stored."
	if r.EvidenceRun != "" {
		stored = "The suite's results are stored as run " + r.EvidenceRun + "."
	}
	p.Line(0, console.Dim.Sprintf("Commit %s, %s, seed %d. %s", flake.ShortCommit(r.Commit), r.Runner, r.Seed, stored))
}

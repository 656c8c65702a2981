package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/bisection"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/starter"
)

func bisectCommand(c *console.Console) *cobra.Command {
	var config app.RepairConfig
	var req starter.BisectRequest
	cmd := &cobra.Command{
		Use:   "bisect --test TEST [--good REV --bad REV] [-- COMMAND]",
		Short: "Find the commit that broke a test, or that made it flaky",
		Long: `Find the commit that broke a test, even a flaky one, or that made it flaky. The range is
that of the test's verdict, unless you give one. It exits with 1 if it names no commit.

COMMAND runs the tests and writes a report inside the checkout; without one, this
folder's files tell which. It runs in disposable copies, so your files, index and branch
are not touched. If it is killed, the same command carries on.`,
		Example: "  inquest bisect --test test_total\n  inquest bisect --test 'adds an item' --good v1.4 --setup 'npm ci' -- npm test",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := takeCommand(cmd, args, &config.Commands); err != nil {
				return err
			} else if req.Test == "" {
				return errors.New("say which test, with --test")
			}
			if config.Checkout, err = checkout.Find(cmd.Context(), "."); err != nil {
				return err
			}
			for _, end := range []*string{&req.Good, &req.Bad} { // so that a name which has moved is another request
				if *end != "" && err == nil {
					*end, err = config.Checkout.Resolve(cmd.Context(), *end)
				}
			}
			if err != nil {
				return err
			}
			return runTests(cmd.Context(), c, func(ctx context.Context, a *app.App, api *client.Client) error {
				config.Project = api
				result, err := a.Bisect(ctx, config, req)
				if err == nil {
					err = c.Show(result, func(p *console.Page) { drawBisection(p, result) })
				}
				if err == nil && result.Culprit == "" {
					return console.Exit(console.ExitNo)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&req.Test, "test", "", "the `test`: its id, its suite::name, or a part of that")
	cmd.Flags().StringVar(&req.Good, "good", "", "a `commit` from before the trouble (default: the verdict's)")
	cmd.Flags().StringVar(&req.Bad, "bad", "", "a `commit` that has it (default: the verdict's, or with --good, HEAD)")
	cmd.Flags().IntVar(&req.MaxRuns, "max-runs", 1000, "give up after so many `runs` of the test")
	bindCommands(cmd, &config.Commands)
	return cmd
}

func bindCommands(cmd *cobra.Command, commands *bisection.Commands) {
	cmd.Flags().StringVar(&commands.Setup, "setup", "", "a shell `command` that readies each commit of a bisection, such as 'npm ci'")
	cmd.Flags().DurationVar(&commands.Timeout, "test-timeout", 30*time.Minute, "the time for each command of a bisection; a test that takes longer has failed")
}

// takeCommand takes the arguments after -- for the command that runs the tests.
func takeCommand(cmd *cobra.Command, args []string, commands *bisection.Commands) error {
	if commands.Test = args; len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return errors.New("put -- before the command that runs the tests; anything else needs a flag")
	} else if commands.Timeout < time.Second {
		return errors.New("give a --test-timeout of 1s or more")
	}
	return nil
}

func drawBisection(p *console.Page, r starter.BisectResult) {
	p.Line(0, console.Bold.Text(r.Summary))
	if r.Culprit != "" {
		p.Line(0, console.Plain.Text("Read it with: "), console.Name.Text("git show --first-parent "+r.Culprit))
	}
	if slices.ContainsFunc(r.Runs, func(c starter.CommitRuns) bool {
		return c.Commit == r.Culprit && strings.HasPrefix(c.Subject, "Merge ")
	}) {
		p.Line(0, console.Plain.Text("To look inside that merge, bisect again with: "), console.Name.Sprintf("--good $(git merge-base %[1]s^1 %[1]s^2) --bad %[1]s^2", flake.ShortCommit(r.Culprit)))
	}
	var rows [][]console.Span
	for _, c := range r.Runs {
		failed := console.Green.Sprintf("0 of %d", c.Runs)
		if c.Skipped != "" {
			failed = console.Dim.Text("skipped: " + c.Skipped)
		} else if c.Failures > 0 {
			failed = console.Red.Sprintf("%d of %d", c.Failures, c.Runs)
		}
		if c.OtherFailures > 0 {
			failed.Text += fmt.Sprintf(", and %d with another error", c.OtherFailures)
		}
		rows = append(rows, []console.Span{console.Name.Text(flake.ShortCommit(c.Commit)), failed, console.Plain.Text(c.Subject)})
	}
	if len(rows) > 0 {
		p.Heading(console.Plain.Sprintf("Failures of %s, %s", r.Test, map[bool]string{true: "run by itself", false: "run with the other tests"}[r.Alone]))
		p.Table([]string{"Commit", "Failed", "Subject"}, rows)
	}
}

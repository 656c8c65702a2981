package ci

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/runner"
)

type gateOptions struct {
	paths, command         []string
	origin                 flake.Origin
	allowInherited, subset bool
	changedFiles           string
	rerun                  string
	rerunLimit             int
}

// Gate returns the gate command.
func Gate(c *console.Console) *cobra.Command {
	var o gateOptions
	cmd := &cobra.Command{
		Use:   "gate PATH... [-- COMMAND...]",
		Short: "Pass a CI job unless one of its failures is real",
		Long: `Store one job's test reports, decide each failure, and exit 0 only if none blocks.

With a COMMAND it runs that first, and PATH is where it writes its reports; - is
its standard output. Nothing is excused in a run that was cut short, or that failed
for any reason but its tests. With --run and no PATH it judges a whole run.`,
		Example: `  inquest gate junit.xml --env linux --rerun pytest -- pytest --junitxml=junit.xml
  inquest gate - --rerun go -- go test -json ./...
  inquest gate build/test-results --format json
  inquest gate --run "$GITHUB_RUN_ID"`,
	}
	origin := BindOrigin(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.allowInherited, "allow-inherited", false, "pass failures that the target branch has too")
	flags.BoolVar(&o.subset, "subset", false, "only some of the job's tests are meant to run, so miss none")
	flags.StringVar(&o.changedFiles, "changed-files", "", "a `file` that lists the change's files, one to a line (default: ask git)")
	flags.StringVar(&o.rerun, "rerun", "", "rerun failures that may be flakes, with pytest, go, jest or a `command` with {tests} in it")
	console.Offer(cmd, "rerun", runner.Pytest, runner.Go, runner.Jest)
	flags.IntVar(&o.rerunLimit, "rerun-limit", 2, "the most `times` to rerun a test")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		o.paths, c.NoLinks = args, onGitHub(c)
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			if o.paths, o.command = args[:dash], args[dash:]; len(o.command) == 0 {
				return errors.New("give the test command after --, or leave -- out")
			}
		}
		if o.origin, err = origin(); err != nil {
			return err
		}
		if err := o.check(); err != nil {
			return err
		}
		return gateWithStore(cmd.Context(), c, o)
	}
	return cmd
}

// gateWithStore runs the tests even if the data folder cannot be opened.
func gateWithStore(ctx context.Context, c *console.Console, o gateOptions) (result error) {
	opened := false
	err := c.WithClient(ctx, func(api *client.Client) error {
		opened, result = true, gate(ctx, &job{c: c, api: api, gateOptions: o})
		return nil
	})
	switch {
	case opened && err != nil:
		c.Warn(err.Error())
	case !opened && c.Server == "" && c.OpenLocal != nil && len(o.command) > 0 && !flake.Permanent(err):
		return gate(ctx, &job{c: c, gateOptions: o, noStore: flake.Errorf(flake.ErrUnavailable, "%w", err)})
	case !opened:
		return err
	}
	return result
}

func (o gateOptions) check() error {
	const mostReruns = 10
	switch {
	case len(o.paths) == 0 && len(o.command) > 0:
		return errors.New("say before -- where the command writes its reports: a file, a folder, a glob, or - for its standard output")
	case len(o.paths) == 0 && o.origin.Run.ID == "":
		return errors.New("say which reports to read, or give --run alone to judge a whole run")
	case len(o.paths) == 0 && o.origin.Env+o.origin.Job+o.origin.Shard+o.origin.Component != "":
		return errors.New("say which of that job's reports to read; to judge the whole run, leave out --env, --job, --shard and --component")
	case len(o.paths) == 0 && o.rerun != "":
		return errors.New("--rerun needs one job's reports: give it to each job's gate, not to that of the whole run")
	case o.rerunLimit < 1 || o.rerunLimit > mostReruns:
		return fmt.Errorf("--rerun-limit is %d: give 1 to %d, as with enough tries almost anything passes", o.rerunLimit, mostReruns)
	default:
		return nil
	}
}

func gate(ctx context.Context, j *job) (err error) {
	c, o := j.c, j.gateOptions
	j.request = flake.GateRequest{Run: pipelineID(o.origin.Run.ID, c.Getenv), AllowInherited: o.allowInherited, Subset: o.subset}
	defer func() { _ = os.RemoveAll(j.scratch) }() // the system clears what is left
	if o.rerun != "" {
		if j.rerunner, err = runner.NewRerunner(o.rerun, o.command, c.Getenv); err != nil {
			return err
		}
	}
	if o.changedFiles != "" {
		if j.request.ChangedFiles, err = readChangedFiles(o.changedFiles); err != nil {
			return err
		}
		j.request.DeletedFiles = deletedOf(ctx, j.request.ChangedFiles)
	}

	judge := j.judge
	if len(o.paths) == 0 {
		judge = j.ask
	}
	answer, err := judge(ctx)
	code := console.ExitNo
	if errors.Is(err, flake.ErrUnavailable) && j.exit != nil {
		answer, code, err = j.unjudged(err), max(j.exit.Code, console.ExitNo), nil
	}
	if err != nil {
		return err
	}
	if answer.Pass {
		j.tries.forget()
	}
	c.Warn(answer.Warnings...)
	if onGitHub(c) {
		tellGitHub(c, answer)
	}
	if err := c.Show(answer, func(p *console.Page) { drawAnswer(p, answer) }); err != nil || answer.Pass {
		return err
	}
	return console.Exit(code)
}

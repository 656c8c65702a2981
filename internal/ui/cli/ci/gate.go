package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

type gateOptions struct {
	paths, command         []string
	origin                 flake.Origin
	allowInherited, subset bool
	changedFiles           string
	rerun                  string
	rerunLimit, burnInRuns int
	rerunBudget            time.Duration
	burnIn, observe        bool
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
		Example: `  inquest gate junit.xml --env linux --rerun auto -- pytest --junitxml=junit.xml
  inquest gate junit.xml --rerun auto --burn-in -- npm test
  inquest gate - --rerun auto -- go test -json ./...
  inquest gate build/test-results --format json
  inquest gate --run "$GITHUB_RUN_ID"`,
	}
	origin := BindOrigin(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.allowInherited, "allow-inherited", false, "pass failures that the target branch, or other people's, have too")
	flags.BoolVar(&o.subset, "subset", false, "only some of the job's tests are meant to run, so miss none")
	flags.StringVar(&o.changedFiles, "changed-files", "", "a `file` that lists the change's files, one to a line (default: ask git)")
	flags.StringVar(&o.rerun, "rerun", "", "rerun failures that may be flakes: auto, "+strings.Join(runner.Names(), ", ")+", or a `command` with {tests} in it")
	console.Offer(cmd, "rerun", append([]string{runner.Auto}, runner.Names()...)...)
	flags.IntVar(&o.rerunLimit, "rerun-limit", 2, "the most `times` to rerun a test that history cannot decide; with auto, 3")
	flags.DurationVar(&o.rerunBudget, "rerun-budget", 0, "the most `time` for all reruns and the burn-in (default: 10m, or three times the command's own if that is more)")
	flags.BoolVar(&o.burnIn, "burn-in", false, "run the tests that the change adds or edits again and again, and block on a flake")
	flags.IntVar(&o.burnInRuns, "burn-in-runs", 20, "how many `times` to run them")
	flags.BoolVar(&o.observe, "observe", false, "decide and record, but exit with the command's own code")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		o.paths, c.NoLinks = args, onGitHub(c)
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			if o.paths, o.command = args[:dash], args[dash:]; len(o.command) == 0 {
				return errors.New("give the test command after --, or leave -- out")
			}
		}
		if o.rerun == runner.Auto && !flags.Changed("rerun-limit") {
			o.rerunLimit++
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
	j, opened := &job{c: c, gateOptions: o}, false
	if o.observe {
		defer func() { result = j.observed(result) }()
	}
	err := c.WithClient(ctx, func(api *client.Client) error {
		j.api, opened = api, true
		result = gate(ctx, j)
		return nil
	})
	switch {
	case opened && err != nil:
		c.Warn(err.Error())
	case !opened && c.Server == "" && c.OpenLocal != nil && len(o.command) > 0 && (o.observe || !flake.Permanent(err)):
		j.noStore = flake.Errorf(flake.ErrUnavailable, "%w", err)
		return gate(ctx, j)
	case !opened:
		return err
	}
	return result
}

// observed leaves the command's own exit code, whatever the gate has made of it. Only a
// command that never ran leaves the gate's error.
func (j *job) observed(result error) error {
	if j.exit == nil && len(j.command) > 0 {
		return result
	}
	if _, judged := errors.AsType[console.Exit](result); result != nil && !judged {
		j.c.Warn(result.Error())
	}
	if j.c.Notice("inquest: only observing, so the answer does not set the exit code"); j.exit == nil || j.exit.Code == 0 {
		return nil
	}
	return console.Exit(j.exit.Code)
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
	case o.burnIn && len(o.command) == 0 && (o.rerun == "" || o.rerun == runner.Auto):
		return errors.New("--burn-in needs the command that runs the tests: give it after --")
	case o.burnInRuns < fewestRepeats || o.burnInRuns > 1000:
		return fmt.Errorf("--burn-in-runs is %d: give %d to 1000", o.burnInRuns, fewestRepeats)
	case o.rerunBudget < 0:
		return fmt.Errorf("--rerun-budget is %s: give a time such as 5m", o.rerunBudget)
	case o.rerunLimit < 1 || o.rerunLimit > mostReruns:
		return fmt.Errorf("--rerun-limit is %d: give 1 to %d, as with enough tries almost anything passes", o.rerunLimit, mostReruns)
	default:
		return nil
	}
}

func gate(ctx context.Context, j *job) (err error) {
	c, o := j.c, j.gateOptions
	j.request = flake.GateRequest{Run: pipelineID(o.origin.Run.ID, c.Getenv), AllowInherited: o.allowInherited, Subset: o.subset, Observe: o.observe}
	defer func() { _ = os.RemoveAll(j.scratch) }() // the system clears what is left
	if o.rerun != "" || o.burnIn {
		if j.planner, err = runner.NewPlanner("", cmp.Or(o.rerun, runner.Auto), o.command, c.Getenv); err != nil {
			return err
		}
		if !j.planner.CanRun() {
			c.Warn("nothing is rerun, as --rerun auto has no command to follow: give it after --")
			j.planner = nil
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

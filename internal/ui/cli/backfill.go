package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/backfill"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// backfillOptions are those of import --github.
type backfillOptions struct {
	repository string
	artifacts  []string
	since      time.Time
	dryRun     bool
}

func (o *backfillOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.repository, "github", "", "import the Actions artifacts of this `OWNER/REPO`, not a file (GITHUB_TOKEN)")
	flags.StringArrayVar(&o.artifacts, "artifact", nil, "only artifacts named like this `pattern`, such as 'junit-{env}-{attempt}'; repeatable")
	flags.Var(console.TimeFlag{Time: &o.since}, "since", "only runs from this time on (default: 90 days ago)")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what the newest artifacts would be stored as, and store nothing")
}

// checkArguments demands either a file or --github.
func (o *backfillOptions) checkArguments(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("github") {
		if len(args) > 0 {
			return errors.New("give either a history file or --github, not both")
		}
		return nil
	}
	for _, flag := range []string{"artifact", "since", "dry-run"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s is only for --github OWNER/REPO", flag)
		}
	}
	return oneArgument("the history file")(cmd, args)
}

func (o *backfillOptions) run(ctx context.Context, c *console.Console) error {
	b, err := o.prepare(ctx, c)
	if err != nil {
		return err
	}
	if o.dryRun {
		return previewBackfill(ctx, c, b)
	}
	return c.WithClient(ctx, func(api *client.Client) error {
		caller, err := api.WhoAmI(ctx)
		if err != nil {
			return err
		}
		destination := cmp.Or(strings.TrimRight(c.Server, "/"), c.Getenv("INQUEST_DATABASE_URL"))
		dir, err := appConfig(c).ProgressDir("import", strings.ToLower(o.repository), destination, caller.Org, c.Project)
		if err != nil {
			return err
		}
		done, err := feed.OpenLedger(dir)
		if err != nil {
			return err
		}
		defer done.Close()

		progress := c.Progress("Listing runs", -1)
		sum, err := b.Run(ctx, api, done, func(s backfill.Summary, at time.Time) {
			progress.Set(s.Runs, fmt.Sprintf("%s stored, back to %s", flake.Plural(s.Runs, "run"), at.Format(time.DateOnly)))
		})
		progress.Done()
		c.Warn(sum.Warnings...)
		if err != nil {
			return fmt.Errorf("%w. Stopped after storing %s: the same command carries on from there", err, flake.Plural(sum.Runs, "run"))
		}
		if err := c.Show(sum, func(p *console.Page) { drawBackfill(p, b, sum) }); err != nil || sum.Failed == 0 {
			return err
		}
		return fmt.Errorf("%s failed: the same command tries again", flake.Plural(sum.Failed, "artifact"))
	})
}

func (o *backfillOptions) prepare(ctx context.Context, c *console.Console) (b backfill.Backfill, err error) {
	const usualRetention = 90 // days, after which GitHub deletes artifacts
	b.Until = time.Now()
	if b.Since = cmp.Or(o.since, b.Until.AddDate(0, 0, -usualRetention)); b.Since.After(b.Until) {
		return b, fmt.Errorf("--since is %s, which has not come yet: give a time in the past", flake.FormatTime(b.Since))
	}
	for _, text := range o.artifacts {
		pattern, err := feed.ParseLayout(text, feed.JobFields)
		if err != nil {
			return b, fmt.Errorf("--artifact: %w", err)
		}
		b.Patterns = append(b.Patterns, pattern)
	}
	gitHub, err := app.GitHub(c.Getenv)
	if err != nil {
		return b, err
	} else if gitHub == nil {
		return b, errors.New("artifacts need a token, even those of a public repository: set GITHUB_TOKEN to one that may read Actions, such as $(gh auth token)")
	}
	b.From, err = gitHub.Actions(ctx, o.repository, func(ctx context.Context, wait time.Duration) error {
		c.Notice(fmt.Sprintf("GitHub's rate limit is reached: waiting %s. It is safe to stop, and run this again later.", wait.Round(time.Second)))
		return provider.Pause(ctx, wait)
	})
	return b, err
}

func drawBackfill(p *console.Page, b backfill.Backfill, s backfill.Summary) {
	p.Line(0, console.Plain.Sprintf("Imported %s of %s, from %s of %s since %s.",
		flake.Plural(s.Results, "result"), flake.Plural(s.Runs, "run"), flake.Plural(s.Artifacts, "artifact"), b.From, b.Since.Format(time.DateOnly)))
	if len(s.Envs) > 1 || len(s.Envs) == 1 && s.Envs[0] != "" {
		p.Line(1, console.Plain.Text("Envs, which CI's --env should match: "), console.Name.Text(flake.Some(s.Envs, 5)))
	}
	for _, left := range []struct {
		count     int
		noun, why string
	}{
		{s.DoneBefore, "run", "done earlier"}, {s.SentByCI, "run", "already sent by CI"}, {s.Unfinished, "run", "not finished yet"},
		{s.Duplicates, "artifact", "already stored"}, {s.Expired, "artifact", "expired"}, {s.Unreadable, "artifact", "unreadable"}, {s.Failed, "artifact", "failed"},
	} {
		if left.count > 0 {
			p.Line(1, console.Dim.Sprintf("%s %s", flake.Plural(left.count, left.noun), left.why))
		}
	}
	if s.Runs > 0 {
		p.Line(0, console.Dim.Text("See the verdicts: "), console.Name.Text("inquest report"))
	} else if s.DoneBefore+s.SentByCI+s.Duplicates+s.Expired+s.Failed == 0 {
		p.Line(0, console.Dim.Text("No reports were found: check that the workflows upload them with actions/upload-artifact."))
	}
}

type backfillPreview struct {
	Artifacts []previewedArtifact `json:"artifacts"`
	Unmatched []string            `json:"unmatched"`
}

type previewedArtifact struct {
	Name    string    `json:"name"`
	Expired bool      `json:"expired"`
	Run     flake.Run `json:"run"`
	Job     flake.Job `json:"job"`
}

func previewBackfill(ctx context.Context, c *console.Console, b backfill.Backfill) error {
	wanted, unmatched, err := b.Preview(ctx)
	if err != nil {
		return err
	}
	preview := backfillPreview{[]previewedArtifact{}, unmatched}
	var rows [][]console.Span
	for _, a := range wanted {
		job := flake.Job{Name: a.Job, Shard: a.Shard, Env: a.Env, Component: a.Component, Attempt: a.Attempt}
		preview.Artifacts = append(preview.Artifacts, previewedArtifact{a.Name, a.Expired, a.Run, job})
		row := []console.Span{console.Name.Text(a.Name)}
		for _, cell := range []string{a.Run.ID, a.Run.Branch, strconv.FormatInt(a.Attempt, 10), a.Env, a.Job, a.Shard, a.Component} {
			row = append(row, console.Plain.Text(cell))
		}
		rows = append(rows, row)
	}
	return c.Show(preview, func(p *console.Page) {
		p.Line(0, console.Plain.Sprintf("Nothing was stored. The newest runs have %s to try.", flake.Plural(len(rows), "artifact")))
		if len(rows) > 0 {
			p.Table([]string{"Artifact", "Run", "Branch", "Attempt", "Env", "Job", "Shard", "Component"}, rows)
		}
		if len(unmatched) > 0 {
			p.Line(0, console.Dim.Text("Not matched: "+flake.Some(unmatched, 20)))
		}
	})
}

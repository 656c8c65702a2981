package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/ci"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func investigateCommand(c *console.Console) *cobra.Command {
	var req investigation.InvestigationRequest
	var all bool
	cmd := &cobra.Command{
		Use:   "investigate RUN",
		Short: "Find out whether a run's failures are real, and why they happen",
		Long: `Find out whether a run's failures are real, and why they happen.

The investigation is a Temporal workflow, and its result is stored. Asking twice
about the same uploads gives the same investigation. In a checkout that has the
run's commit, it sends the commits that lead up to it, to rank those at a break.`,
		Example: "  inquest investigate 9929727643\n  inquest investigate --test test_total",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				req.Run = args[0]
			}
			if req.Check() != nil {
				return errors.New("say what to investigate: either a run's id, or a test with --test")
			}
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				sendCommits(cmd.Context(), c, api, req.Subject)
				inv, err := investigate(cmd.Context(), c, api, req)
				if err != nil {
					return err
				}
				return errors.Join(showInvestigation(c, inv, all), checkCompleted(inv))
			})
		},
	}
	cmd.Flags().StringVar(&req.Test, "test", "", "investigate this `test`, not a run")
	cmd.Flags().BoolVar(&req.Again, "again", false, "make a new revision, even of the same uploads")
	cmd.Flags().BoolVar(&all, "all", false, allUsage)
	return cmd
}

const allUsage = "show each test's evidence and causes, and the stages, after the brief"

// sendCommits tells of those that lead up to a subject's failures, if this is a checkout that has them.
func sendCommits(ctx context.Context, c *console.Console, api *client.Client, subject investigation.Subject) {
	const most = 200
	if !ci.InCheckout(ctx) {
		return
	}
	// The investigation itself says what is wrong with its subject.
	if subject.Run != "" {
		if run, err := api.Run(ctx, subject.Run); err == nil {
			ci.SendSources(ctx, c, api, run.Commit, most, flake.Run{})
		}
	} else if test, err := api.Profile(ctx, subject.Test, client.View{}); err == nil && test.Onset != nil {
		ci.SendSources(ctx, c, api, test.Onset.LastSuspect, most, flake.Run{})
	}
}

func investigate(ctx context.Context, c *console.Console, api *client.Client, req investigation.InvestigationRequest) (investigation.Investigation, error) {
	stages := investigation.StageNames()
	progress := c.Progress("Starting", int64(len(stages)))
	defer progress.Done()
	return api.Investigate(ctx, req, func(inv investigation.Investigation) {
		progress.Set(len(inv.Stages), fmt.Sprintf("%-11s", stages[min(len(inv.Stages), len(stages)-1)]))
	})
}

func checkCompleted(inv investigation.Investigation) error {
	if inv.Status == investigation.StatusCompleted {
		return nil
	}
	return fmt.Errorf("investigation %s ended as %s: the same command takes it up again", inv.ID, inv.Status)
}

func showInvestigation(c *console.Console, inv investigation.Investigation, all bool) error {
	return c.Show(inv, func(p *console.Page) { drawInvestigation(p, inv, all) })
}

// drawInvestigation gives the brief, and the rest if it is asked for or there is no brief.
func drawInvestigation(p *console.Page, inv investigation.Investigation, all bool) {
	p.Line(0, console.Plain.Text("Investigation "), console.Name.Text(inv.ID), console.Plain.Sprintf(" of %s: ", inv.Subject), statusSpan(inv.Status))
	if inv.Error != "" {
		p.Line(0, console.Red.Text(inv.Error))
	}
	if inv.Brief != "" {
		p.Heading(console.Plain.Text("Brief"))
		for line := range strings.SplitSeq(inv.Brief, "\n") {
			text, indented := strings.CutPrefix(line, "   ")
			p.Line(map[bool]int{false: 1, true: 2}[indented], console.Plain.Text(text))
		}
	}
	if all || inv.Brief == "" {
		drawFindings(p, inv)
		return
	}
	p.Gap()
	p.Line(0, console.Dim.Text("For each test's evidence, and the stages, add "), console.Name.Text("--all"))
}

func drawFindings(p *console.Page, inv investigation.Investigation) {
	const shown = 20
	ranked := inv.Ranked()
	for _, f := range ranked[:min(shown, len(ranked))] {
		p.Heading(verdictLine(f)...)
		p.Line(1, append(strip(f.Recent, min(stripWidth, len(f.Recent))), console.Plain.Text("  "+f.Why))...)
		drawDecisions(p, f.ID, inv.Failures)
		for _, e := range f.Evidence {
			p.Line(1, console.Dim.Text("evidence: "), console.Plain.Text(e.Summary))
		}
		for _, h := range inv.Hypotheses {
			if h.Test == f.ID {
				drawCause(p, 1, "possible cause: ", h)
			}
		}
		drawRejections(p, 1, f.ID, inv.Rejections)
	}
	if len(ranked) > shown {
		p.Gap()
		p.Line(0, console.Dim.Sprintf("And %s, in --format json.", flake.Plural(len(ranked)-shown, "more test")))
	}

	drawSources(p, inv.Advice)
	if len(inv.Answers) > 0 {
		p.Heading(console.Plain.Text("What the gate said at the time"))
		for _, a := range inv.Answers {
			subject := "the whole run"
			if a.Job != nil {
				subject = fmt.Sprintf("job %s, attempt %d", a.Job, a.Job.Attempt)
			}
			p.Line(1, console.Dim.Text(flake.FormatTime(a.AnsweredAt)+"  "), console.Plain.Text(subject+"  "), ci.SummarySpan(a))
		}
	}

	if len(inv.Stages) > 0 {
		p.Heading(console.Plain.Text("Stages"))
		var rows [][]console.Span
		for _, s := range inv.Stages {
			status := console.Green.Text(string(s.Status))
			if s.Reason != "" {
				status = console.Dim.Sprintf("%s (%s)", s.Status, s.Reason)
			}
			rows = append(rows, []console.Span{console.Plain.Text(string(s.Name)), status, console.Plain.Text(s.Summary)})
		}
		p.Table([]string{"Stage", "Status", "Summary"}, rows)
	}
	p.Gap()
	p.Line(0, console.Dim.Sprintf("Revision %d, %s, Temporal workflow %s.", inv.Revision, inv.Rules, inv.WorkflowID))
}

// drawDecisions gives one line to each decision and reason, however many envs share it.
func drawDecisions(p *console.Page, test string, failures []flake.Failure) {
	for _, decision := range flake.Decisions() {
		var reasons []flake.Failure
		envs := map[string][]string{}
		for _, f := range failures {
			if f.ID != test || f.Decision != decision {
				continue
			}
			if _, ok := envs[f.Reason]; !ok {
				reasons, envs[f.Reason] = append(reasons, f), nil
			}
			if f.Env != "" {
				envs[f.Reason] = append(envs[f.Reason], f.Env)
			}
		}
		for _, f := range reasons {
			where := ""
			if len(envs[f.Reason]) > 0 {
				where = " on " + flake.Some(envs[f.Reason], 3)
			}
			p.Line(1, ci.DecisionSpan(decision), console.Plain.Text(where+": "+f.Why))
		}
	}
}

func statusSpan(status investigation.Status) console.Span {
	switch {
	case status == investigation.StatusCompleted:
		return console.Green.Text(string(status))
	case status.Open():
		return console.Cyan.Text(string(status))
	default:
		return console.Red.Text(string(status))
	}
}

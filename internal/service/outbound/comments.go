package outbound

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/service/investigate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// comment brings a pull request's one comment up to date.
func (w writer) comment(ctx context.Context, pullRequest string) (string, error) {
	all, err := w.StaleComments(ctx, w.Now())
	i := slices.IndexFunc(all, func(c store.StaleComment) bool { return c.PullRequest == pullRequest })
	if i < 0 {
		return nothingDue, err
	}
	stale, summary, written := all[i], "Nothing was written: there is no failure or nothing new, or the pull request is not open.", audit.AuditEntry{}
	address, err := w.writeComment(ctx, pullRequest)
	if stale.Error = ""; err != nil {
		stale.Error = err.Error()
	} else if address != "" {
		summary, written = "Wrote "+address, w.entry(audit.PostComment, address, "Pull request "+pullRequest+" has new results.")
	}
	return summary, errors.Join(err, w.RecordComment(ctx, stale, written))
}

// writeComment returns the comment's address if it has written.
func (w writer) writeComment(ctx context.Context, pullRequest string) (string, error) {
	number, _ := strconv.Atoi(pullRequest)
	if number <= 0 { // it is not GitHub's
		return "", nil
	}
	desk, err := w.desk(ctx)
	if err != nil {
		return "", err
	}
	pull, err := desk.Pull(ctx, number)
	if err != nil || pull.Head == "" {
		return "", err
	}
	runs, err := w.PullRequestRuns(ctx, pullRequest)
	if err != nil || len(runs) == 0 {
		return "", err
	}
	p, err := w.judgePull(ctx, runs, pull)
	if err != nil {
		return "", err
	}
	return desk.Comment(ctx, number, w.Org+"/"+w.ProjectRef.Project, p.Comment(w.site), !p.Quiet())
}

// judgePull judges the runs of a pull request's head, or else of the commit that was tested last.
// They are newest first, and one whose jobs have all run again since is left out.
func (w writer) judgePull(ctx context.Context, runs []flake.Run, pull github.Pull) (action.PullRequest, error) {
	const mostRuns = 10
	latest := runs[max(0, slices.IndexFunc(runs, func(run flake.Run) bool { return flake.SameCommit(run.Head(), pull.Head) }))]
	p, seen := action.PullRequest{Commit: latest.Head(), Causes: map[string][]investigation.Hypothesis{}, Fixes: map[string]string{}}, views.JobsSeen{}
	for _, run := range runs {
		if run.ID != latest.ID && !flake.SameCommit(run.Head(), p.Commit) || len(p.Answers) == mostRuns {
			continue
		}
		c, news := rules.GateInput{GateRequest: flake.GateRequest{Run: run.ID, ChangedFiles: pull.Files}}, false
		if _, err := gate.LoadInput(ctx, w.Project, &c, w.Now()); err != nil {
			return p, err
		}
		for _, upload := range c.Uploads {
			news = seen.Add(upload.Job, upload.Tests) || news
		}
		if !news {
			continue
		}
		answer := rules.Gate(c)
		if err := w.addAdvice(ctx, &p, answer); err != nil {
			return p, err
		}
		p.Answers = append(p.Answers, answer)
	}
	return p, nil
}

// addAdvice adds the incidents and hypotheses of a run's latest investigation, and the fixes of its first failures.
func (w writer) addAdvice(ctx context.Context, p *action.PullRequest, answer flake.Answer) (err error) {
	const mostFailures = 200
	for _, f := range answer.Failures[:min(mostFailures, len(answer.Failures))] {
		if p.Fixes[f.ID], err = w.linkedFix(ctx, f.Test); err != nil {
			return err
		}
	}
	latest, err := w.InvestigationsOf(ctx, investigation.Subject{Run: answer.Run}, 1)
	if err != nil || len(latest) == 0 {
		return err
	}
	stored, err := w.Investigation(ctx, latest[0].ID)
	if err != nil {
		return err
	}
	inv, err := investigate.Read(ctx, stored, w.Now())
	for _, in := range inv.Incidents { // a later attempt or a ruling may have ended one
		if slices.ContainsFunc(answer.Failures, func(f flake.Failure) bool { return f.ID == in.Example.ID && f.Decision == in.Decision }) {
			p.Incidents = append(p.Incidents, in)
		}
	}
	for _, h := range inv.Hypotheses {
		p.Causes[h.Test] = append(p.Causes[h.Test], h)
	}
	return err
}

package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/service/gate"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// latestFew bounds the lists of what has been done about a run or a test.
const latestFew = 10

// runInput is what the gate has read of a whole run.
type runInput struct {
	rules.GateInput
	window *flake.Window
}

func judgeRun(ctx context.Context, project store.Project, id string, now time.Time) (in runInput, answer flake.Answer, err error) {
	in.Run = id
	if in.window, err = gate.LoadInput(ctx, project, &in.GateInput, now); err != nil {
		return in, answer, err
	}
	return in, rules.Gate(in.GateInput), nil
}

// Run judges a whole run as the gate would now, and stores nothing. Given a test's id, it lists only that test's failures.
func Run(ctx context.Context, project store.Project, id, test string, now time.Time) (views.RunReport, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return views.RunReport{}, err
	}
	run, err := snapshot.Run(ctx, id)
	if errors.Is(err, flake.ErrNotFound) {
		run.Run, err = unreportedRun(ctx, project, id, err)
	}
	if err != nil {
		return views.RunReport{}, err
	}
	c, answer, err := judgeRun(ctx, project, id, now)
	if err != nil {
		return views.RunReport{}, err
	}

	w := c.window
	failures := filter(answer.Failures, func(f flake.Failure) bool { return test == "" || f.ID == test })
	if test != "" && len(failures) == 0 {
		return views.RunReport{}, flake.Errorf(flake.ErrNotFound, "run %q has no failure of a test with the id %.40q: ask for the whole run", id, test)
	}
	r := views.RunReport{
		Run: run.Run, Excluded: run.Excluded, Topic: run.Topic(w.DefaultBranch), Outcome: views.OutcomeOf(answer),
		Pass: answer.Pass, Summary: answer.Summary, Problems: answer.Problems, Warnings: answer.Warnings,
		Groups: groupFailures(failures, rules.Judge(w, run.Topic(w.DefaultBranch))), Jobs: []views.JobResult{},
	}
	for _, u := range c.Uploads {
		r.Jobs = append(r.Jobs, views.JobResult{Job: u.Job, Tests: u.Tests, Red: u.Failed > 0})
	}
	if err := addAttempts(ctx, snapshot, w, &r, test != ""); err != nil {
		return views.RunReport{}, err
	}
	if err := addHindsight(ctx, snapshot, &r, now); err != nil {
		return views.RunReport{}, err
	}
	if r.Answered, err = passedAtTheTime(ctx, project, c.GateInput); err != nil {
		return views.RunReport{}, err
	}
	r.Investigations, err = snapshot.InvestigationsOf(ctx, investigation.Subject{Run: id}, latestFew)
	return r, err
}

// unreportedRun makes a run of what the gate was told by a job that left no report.
func unreportedRun(ctx context.Context, project store.Project, id string, notFound error) (flake.Run, error) {
	answers, err := project.Answers(ctx, id)
	if len(answers) == 0 {
		return flake.Run{}, cmp.Or(err, notFound)
	}
	return flake.Run{ID: id, Branch: answers[0].Place.Branch, PullRequest: answers[0].Place.PullRequest, StartedAt: answers[0].AnsweredAt}, err
}

// addHindsight says which of a run's excuses have since proved wrong. The gate sees only the runs up to it.
func addHindsight(ctx context.Context, snapshot store.Snapshot, r *views.RunReport, now time.Time) error {
	var excuses []views.Excuse
	for _, group := range r.Groups {
		for _, f := range group.Failures {
			if f.Decision == flake.Excused {
				excuses = append(excuses, views.Excuse{Test: f.Test, Run: r.ID, Env: f.Env, Reason: f.Reason})
			}
		}
	}
	if len(excuses) == 0 {
		return nil
	}
	newest, err := snapshot.Newest(ctx, store.EndOfTime)
	if err == nil {
		r.Wrong, err = provedWrong(ctx, evidence.Viewpoint{Snapshot: snapshot.SeenFrom(r.Branch), AsOf: newest}, excuses, now)
	}
	return err
}

// groupFailures groups failures by error, worst decision and then worst verdict first.
// Those of unjudged tests, whose errors were not read, make one group.
func groupFailures(failures []flake.Failure, findings []flake.Finding) []views.FailureGroup {
	slices.SortFunc(findings, rules.WorstFirst)
	rank, judged := map[string]int{}, map[string]flake.Finding{}
	for i, f := range findings {
		rank[f.ID], judged[f.ID] = i-len(findings), f // so the unjudged come last
	}
	slices.SortStableFunc(failures, func(a, b flake.Failure) int { return cmp.Or(a.Decision.Compare(b.Decision), rank[a.ID]-rank[b.ID]) })
	groups := []views.FailureGroup{}
	for _, alike := range flake.GroupFailures(failures, 1, func(flake.Failure) string { return "" }) {
		g := views.FailureGroup{Signature: alike[0].Signature}
		g.Tests, _ = flake.Spread(alike)
		for _, f := range alike {
			g.Failures = append(g.Failures, views.FailureInFull{Failure: f, Verdict: judged[f.ID].Verdict, Traits: judged[f.ID].Traits})
		}
		groups = append(groups, g)
	}
	return groups
}

type testInEnv struct{ test, env string }

// addAttempts gives a run's failures their chains, from the window that it was judged in.
func addAttempts(ctx context.Context, snapshot store.Snapshot, w *flake.Window, r *views.RunReport, allTexts bool) error {
	const textsInGroup, textsInAll = 10, 200
	index := slices.IndexFunc(w.Runs, func(run flake.Run) bool { return run.ID == r.ID })
	chains := map[testInEnv][]flake.Link{}
	for _, h := range w.Histories {
		for _, chain := range w.ChainsIn(&h, index) {
			chains[testInEnv{h.Test.ID, chain.Env}] = chain.Links
		}
	}

	wanted, texts, given := map[int64][]*flake.Example{}, map[*views.AttemptInFull]*flake.Example{}, 0
	for _, group := range r.Groups {
		named := map[string]bool{}
		for i := range group.Failures {
			f := &group.Failures[i]
			links := chains[testInEnv{f.ID, f.Env}]
			f.Attempts = make([]views.AttemptInFull, len(links))
			withText := allTexts || given < textsInAll && (i < textsInGroup || !named[f.ID] && len(named) < textsInGroup)
			if named[f.ID] = true; withText {
				given++
			}
			f.TextsLeftOut = !withText
			for n, link := range links {
				if f.Attempts[n] = (views.AttemptInFull{Outcome: link.Outcome, Seconds: link.Duration.Seconds()}); withText {
					texts[&f.Attempts[n]] = new(flake.Example)
					wanted[link.Text] = append(wanted[link.Text], texts[&f.Attempts[n]])
				}
			}
		}
	}
	err := snapshot.ReadTexts(ctx, wanted)
	for attempt, example := range texts {
		attempt.Text = example.Text()
	}
	return err
}

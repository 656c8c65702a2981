package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/store"
)

// latestFew bounds the lists of what has been done about a run or a test.
const latestFew = 10

// Runs lists part of a project's runs, newest first.
func (s *Service) Runs(ctx context.Context, ref flake.ProjectRef, q flake.RunQuery, cursor string, limit int) (flake.Page[flake.ListedRun], error) {
	q.Search = strings.TrimSpace(q.Search)
	project, err := s.Store.Project(ctx, ref)
	if err := cmp.Or(err, flake.CheckLabel("search", q.Search)); err != nil {
		return flake.Page[flake.ListedRun]{}, err
	}
	return project.ListRuns(ctx, q, cursor, limit)
}

// Run judges a whole run as the gate would now, and stores nothing.
func (s *Service) Run(ctx context.Context, ref flake.ProjectRef, id string) (flake.RunReport, error) {
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return flake.RunReport{}, err
	}
	run, err := snapshot.Run(ctx, id)
	if err != nil {
		return flake.RunReport{}, err
	}
	c := rules.GateInput{GateRequest: flake.GateRequest{Run: id}}
	w, err := s.loadGateInput(ctx, snapshot.Project, &c)
	if err != nil {
		return flake.RunReport{}, err
	}

	answer := rules.Gate(c)
	r := flake.RunReport{
		Run: run.Run, Excluded: run.Excluded, Pass: answer.Pass, Summary: answer.Summary, Problems: answer.Problems, Warnings: answer.Warnings,
		Groups: groupFailures(answer.Failures, rules.Judge(w, run.Topic(w.DefaultBranch)), w.Unjudged), Jobs: []flake.JobResult{},
	}
	for _, u := range c.Uploads {
		r.Jobs = append(r.Jobs, flake.JobResult{Job: u.Job, Tests: u.Tests, Red: u.Failed > 0})
	}
	if err := addAttempts(ctx, snapshot, w, &r); err != nil {
		return flake.RunReport{}, err
	}
	r.Investigations, err = snapshot.InvestigationsOf(ctx, flake.Subject{Run: id}, latestFew)
	return r, err
}

// groupFailures groups failures by signature, worst decision and then worst verdict first. Those that left
// no error are not known to be alike, unless they are one test's. Those of unjudged
// tests, whose errors were not read, make one group.
func groupFailures(failures []flake.Failure, findings []flake.Finding, unjudged []flake.Test) []flake.FailureGroup {
	slices.SortFunc(findings, rules.WorstFirst)
	rank, judged, unread := map[string]int{}, map[string]flake.Finding{}, map[string]bool{}
	for i, f := range findings {
		rank[f.ID], judged[f.ID] = i, f
	}
	for _, test := range unjudged {
		rank[test.ID], unread[test.ID] = len(findings), true
	}
	slices.SortStableFunc(failures, func(a, b flake.Failure) int { return cmp.Or(a.Decision.Compare(b.Decision), rank[a.ID]-rank[b.ID]) })
	groups, places, counted := []flake.FailureGroup{}, map[string]int{}, map[[2]string]bool{}
	for _, f := range failures {
		key := cmp.Or(f.Signature, f.ID)
		if unread[f.ID] {
			key = ""
		}
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, flake.FailureGroup{Signature: f.Signature})
		}
		g := &groups[places[key]]
		if g.Failures = append(g.Failures, flake.FailureInFull{Failure: f, Verdict: judged[f.ID].Verdict, Traits: judged[f.ID].Traits, Attempts: []flake.AttemptInFull{}}); !counted[[2]string{key, f.ID}] {
			counted[[2]string{key, f.ID}] = true
			g.Tests++
		}
	}
	return groups
}

type testInEnv struct{ test, env string }

// addAttempts gives a run's failures their chains, from the window that it was judged in.
func addAttempts(ctx context.Context, snapshot store.Snapshot, w *flake.Window, r *flake.RunReport) error {
	const textsInGroup, textsInAll = 10, 200
	index := slices.IndexFunc(w.Runs, func(run flake.Run) bool { return run.ID == r.ID })
	chains := map[testInEnv][]flake.Link{}
	for _, h := range w.Histories {
		for _, chain := range w.ChainsIn(&h, index) {
			chains[testInEnv{h.Test.ID, chain.Env}] = chain.Links
		}
	}

	wanted, texts, given := map[int64][]*flake.Example{}, map[*flake.AttemptInFull]*flake.Example{}, 0
	for _, group := range r.Groups {
		for i := range group.Failures {
			f := &group.Failures[i]
			links := chains[testInEnv{f.ID, f.Env}]
			f.Attempts = make([]flake.AttemptInFull, len(links))
			withText := i < textsInGroup && given < textsInAll
			if withText {
				given++
			}
			for n, link := range links {
				if f.Attempts[n] = (flake.AttemptInFull{Outcome: link.Outcome, Seconds: link.Duration.Seconds()}); withText {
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

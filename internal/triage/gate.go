package triage

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/rules"
	"github.com/inquest-ci/inquest/internal/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// Gate says whether a job or a whole run may pass. Unless it is a preview, the
// answer is stored with the history that it saw.
func (s *Service) Gate(ctx context.Context, ref flake.ProjectRef, req flake.GateRequest) (flake.Answer, error) {
	if err := checkGateRequest(req); err != nil {
		return flake.Answer{}, err
	}
	for i, p := range req.Problems { // it may quote the command's output
		req.Problems[i].Why = secret.Mask(p.Why)
	}
	find := s.Store.Project
	if req.Job != nil { // no upload has created it
		find = s.Store.EnsureProject
	}
	project, err := find(ctx, ref)
	if err != nil {
		return flake.Answer{}, err
	}

	c, w := rules.Case{GateRequest: req}, new(flake.Window)
	if req.Job == nil {
		if w, err = s.hear(ctx, project, &c); err != nil {
			return flake.Answer{}, err
		}
	}
	answer := rules.Gate(c)
	answer.AnsweredAt = s.Now().UTC()
	if req.Preview {
		return answer, nil
	}
	return project.SaveAnswer(ctx, answer, w, requestKey(req))
}

// requestKey is empty without an idempotency key. It covers the request too, so that
// a key that is used again by mistake cannot bring back another job's pass.
func requestKey(req flake.GateRequest) string {
	if req.IdempotencyKey == "" {
		return ""
	}
	text, _ := json.Marshal(req) // it is plain data
	return fmt.Sprintf("%x", sha256.Sum256(append(text, req.IdempotencyKey...)))
}

func checkGateRequest(req flake.GateRequest) error {
	switch {
	case req.Job == nil && req.Run == "":
		return flake.Errorf(flake.ErrInvalid, `say what to judge: give a "run", and for one job also its "upload"`)
	case req.Job == nil:
		return nil
	case req.Upload != 0 || len(req.Problems) == 0:
		return flake.Errorf(flake.ErrInvalid, `"job" is for a job that left no usable report: give it with "problems" and no "upload"`)
	}
	return flake.Origin{Run: flake.Run{ID: req.Run}, Job: req.Job.Name, Shard: req.Job.Shard, Env: req.Job.Env, Component: req.Job.Component}.Check()
}

// hear completes a case from the store, and returns the window that its decisions rest on.
func (s *Service) hear(ctx context.Context, project store.Project, c *rules.Case) (*flake.Window, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	run, err := snapshot.Run(ctx, c.Run)
	if errors.Is(err, flake.ErrNotFound) && c.Upload == 0 { // its jobs may all have failed to report
		if answers, _ := project.Answers(ctx, c.Run); len(answers) > 0 {
			c.JobAnswers = slices.DeleteFunc(answers, func(a flake.Answer) bool { return a.Job == nil })
			return new(flake.Window), nil
		}
	}
	if err != nil {
		return nil, err
	}
	g := gathering{Snapshot: snapshot.Judging(run), run: run, c: c}
	if g.uploads, err = snapshot.Uploads(ctx, run); err != nil {
		return nil, err
	}
	gather := g.wholeRun
	if c.Upload != 0 {
		gather = g.oneJob
	}
	tests, err := gather(ctx)
	if err != nil {
		return nil, err
	}

	v := viewpoint{Snapshot: g.Snapshot, asOf: run.StartedAt}
	w, err := v.evidence(ctx, tests, run.ID, store.Outcomes, s.Now())
	if err != nil {
		return nil, err
	}
	c.Failures = slices.DeleteFunc(rules.Decide(w, run.ID), func(f flake.Failure) bool {
		return c.Job != nil && f.Env != c.Job.Env && f.Reason != flake.ReasonTooManyTests
	})
	if len(c.ChangedFiles) > 0 {
		if err := v.AddExamples(ctx, w); err != nil {
			return nil, err
		}
		rules.NoteChanges(w, c.Failures, c.ChangedFiles)
	}
	return w, nil
}

// gathering gathers a case. Its methods return the tests that failed.
type gathering struct {
	store.Snapshot
	run     store.Run
	uploads []store.Upload // all of the run's
	c       *rules.Case
}

func (g gathering) oneJob(ctx context.Context) ([]store.Test, error) {
	upload, err := findUpload(g.run, g.uploads, g.c.Upload)
	if err == nil {
		g.c.Job = &upload.Job
		g.c.Uploads, err = g.Attendance(ctx, g.run, []store.Upload{upload}, g.uploads)
	}
	if err != nil {
		return nil, err
	}
	return g.FailedInUpload(ctx, upload)
}

func findUpload(run store.Run, uploads []store.Upload, id int64) (store.Upload, error) {
	i := slices.IndexFunc(uploads, func(u store.Upload) bool { return u.ID == id && u.Rerun == 0 })
	if i < 0 {
		return store.Upload{}, flake.Errorf(flake.ErrNotFound, "run %q has no upload %d: use the run and upload of one receipt", run.ID, id)
	}
	return uploads[i], nil
}

// wholeRun takes each job as its last attempt left it.
func (g gathering) wholeRun(ctx context.Context) ([]store.Test, error) {
	answers, err := g.Answers(ctx, g.run.ID)
	if err != nil {
		return nil, err
	}
	answers = slices.DeleteFunc(answers, func(a flake.Answer) bool { return a.Job == nil })
	lastAttempt := map[flake.Job]int64{}
	var jobs []flake.Job
	note := func(job flake.Job) {
		lastAttempt[job.AnyAttempt()], jobs = max(lastAttempt[job.AnyAttempt()], job.Attempt), append(jobs, job.AnyAttempt())
	}
	for _, u := range g.uploads {
		note(u.Job)
	}
	for _, a := range answers {
		note(*a.Job)
	}

	for _, a := range answers {
		if a.Job.Attempt == lastAttempt[a.Job.AnyAttempt()] {
			g.c.JobAnswers = append(g.c.JobAnswers, a)
		}
	}
	last := slices.DeleteFunc(slices.Clone(g.uploads), func(u store.Upload) bool { return u.Rerun > 0 || u.Attempt != lastAttempt[u.AnyAttempt()] })
	if g.c.Uploads, err = g.Attendance(ctx, g.run, last, g.uploads); err != nil {
		return nil, err
	}
	earlier, err := g.EarlierJobs(ctx, g.run)
	if err != nil {
		return nil, err
	}
	g.c.MissingJobs = rules.MissingJobs(jobs, earlier)
	return g.FailedIn(ctx, g.run)
}

// Answers returns what the gate has said of a run, oldest first.
func (s *Service) Answers(ctx context.Context, ref flake.ProjectRef, run string) ([]flake.Answer, error) {
	if err := flake.CheckLabel("run", run); err != nil {
		return nil, err
	}
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return nil, err
	}
	return project.Answers(ctx, run)
}

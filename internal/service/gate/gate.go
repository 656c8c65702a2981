// Package gate records results, and says whether a job or a run may pass. A function that can create
// a project takes the store and a name, so that a refused request creates none.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// Answer says whether a job or a whole run may pass. Unless it is a preview, the
// answer is stored with the history that it saw.
func Answer(ctx context.Context, db *store.Store, ref flake.ProjectRef, req flake.GateRequest, now time.Time) (flake.Answer, error) {
	if err := errors.Join(checkRequest(req), flake.CheckLabel("key", req.Began), flake.CheckLabel("Idempotency-Key", req.IdempotencyKey)); err != nil {
		return flake.Answer{}, err
	}
	for i, p := range req.Problems { // it may quote the command's output
		req.Problems[i].Why = secret.Mask(p.Why)
	}
	find := db.Project
	if req.Job != nil { // no upload has created it
		find = db.EnsureProject
	}
	project, err := find(ctx, ref)
	if err != nil {
		return flake.Answer{}, err
	}

	c, w := rules.GateInput{GateRequest: req}, new(flake.Window)
	if req.Job == nil {
		if w, err = LoadInput(ctx, project, &c, now); err != nil {
			return flake.Answer{}, err
		}
	}
	answer := rules.Gate(c)
	answer.AnsweredAt = now.UTC()
	if req.Preview {
		return answer, nil
	}
	return project.SaveAnswer(ctx, answer, w, requestKey(req), req)
}

// Begin records that a job has started its tests.
func Begin(ctx context.Context, db *store.Store, ref flake.ProjectRef, b flake.Beginning, now time.Time) error {
	if b.Run == "" {
		return flake.Errorf(flake.ErrInvalid, `say which "run" the job is of`)
	}
	if err := errors.Join(checkJob(b.Run, b.Job), flake.CheckLabel("key", b.Key)); err != nil {
		return err
	}
	project, err := db.EnsureProject(ctx, ref)
	if err != nil {
		return err
	}
	b.Job.Attempt = max(b.Job.Attempt, 1)
	return project.Begin(ctx, b, now)
}

// requestKey is the zero one without an idempotency key.
func requestKey(req flake.GateRequest) store.Idempotency {
	if req.IdempotencyKey == "" {
		return store.Idempotency{}
	}
	text, _ := json.Marshal(req) // it is plain data
	return store.Idempotency{Key: req.IdempotencyKey, Request: fmt.Sprintf("%x", sha256.Sum256(append(text, req.IdempotencyKey...)))}
}

func checkRequest(req flake.GateRequest) error {
	switch {
	case slices.ContainsFunc(req.Repeated, func(r flake.Repeated) bool { return r.Failures > r.Runs || r.Runs > 10_000 }):
		return flake.Errorf(flake.ErrInvalid, `a test in "repeated" has more failures than runs, or over 10000 runs: check the counts`)
	case req.Job == nil && req.Run == "":
		return flake.Errorf(flake.ErrInvalid, `say what to judge: give a "run", and for one job also its "upload"`)
	case req.Job == nil:
		return nil
	case req.Upload != 0 || len(req.Problems) == 0:
		return flake.Errorf(flake.ErrInvalid, `"job" is for a job that left no usable report: give it with "problems" and no "upload"`)
	}
	return cmp.Or(checkJob(req.Run, *req.Job), flake.CheckLabel("branch", req.Place.Branch), flake.CheckLabel("pull request", req.Place.PullRequest))
}

func checkJob(run string, job flake.Job) error {
	return flake.Origin{Run: flake.Run{ID: run}, Job: job.Name, Shard: job.Shard, Env: job.Env, Component: job.Component}.Check()
}

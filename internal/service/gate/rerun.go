package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// Rerun stores one more attempt of some of an upload's failed tests, from reports
// that may hold others too. Those others only ran before them, and are not stored.
// The caller vouches that each test ran after those that it first ran after.
func Rerun(ctx context.Context, project store.Project, of flake.RerunOf, next Reports, now time.Time) (flake.Receipt, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return flake.Receipt{}, err
	}
	run, err := snapshot.Run(ctx, of.Run)
	if err != nil {
		return flake.Receipt{}, err
	}
	uploads, err := snapshot.Uploads(ctx, run)
	if err != nil {
		return flake.Receipt{}, err
	}
	first, err := findUpload(run, uploads, of.Upload)
	if err != nil {
		return flake.Receipt{}, err
	}
	failed, err := snapshot.FailedInUploads(ctx, first)
	if err != nil {
		return flake.Receipt{}, err
	}

	upload, warnings, err := readUpload(ctx, flake.Origin{Run: run.Run, Job: first.Name, Shard: first.Shard, Env: first.Env, Component: first.Component, Attempt: first.Attempt}, next)
	if err != nil {
		return flake.Receipt{}, err
	}
	more, err := readWithHistory(ctx, snapshot.Project, &upload)
	if err != nil {
		return flake.Receipt{}, err
	}
	wanted := map[[2]string]bool{}
	for _, t := range failed {
		wanted[[2]string{t.Suite, t.Name}] = slices.Contains(of.Tests, t.ID) && !t.RunError
	}
	upload.Results = slices.DeleteFunc(upload.Results, func(r flake.Result) bool { return !wanted[[2]string{r.Suite, r.Name}] })
	if len(upload.Results) == 0 {
		return flake.Receipt{}, flake.Errorf(flake.ErrInvalid, "the reports have none of the given tests that failed in upload %d: check their ids, and that the rerun ran them", first.ID)
	}

	for _, u := range uploads {
		if u.Job == first.Job {
			upload.Rerun = max(upload.Rerun, u.Rerun+1)
		}
	}
	which := fmt.Sprint(upload.Rerun) // two reruns may well write the same report
	if of.IdempotencyKey != "" {
		which = fmt.Sprintf("%q %q", of.IdempotencyKey, of.Tests)
	}
	digest := sha256.Sum256(append(upload.Digest[:], which...))
	upload.Digest = [16]byte(digest[:])
	key := store.Idempotency{Key: of.IdempotencyKey, Request: fmt.Sprintf("%d %x", first.ID, digest)}
	if err := flake.CheckLabel("Idempotency-Key", key.Key); err != nil {
		return flake.Receipt{}, err
	} else if err := project.UseKey(ctx, key, now); err != nil {
		return flake.Receipt{}, err
	}
	return save(ctx, snapshot.Project, upload, now, append(warnings, more...))
}

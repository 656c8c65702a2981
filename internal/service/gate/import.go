package gate

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/store"
)

// Import stores a history file, whole or not at all. It queues no investigation.
func Import(ctx context.Context, db *store.Store, ref flake.ProjectRef, name string, file io.Reader, now time.Time) (flake.ImportReceipt, error) {
	if err := flake.CheckProject(ref.Project); err != nil {
		return flake.ImportReceipt{}, err
	}
	if admit := formats.AdmissionOf(ctx); admit != nil { // a small file may unpack to a large one
		if err := admit(); err != nil {
			return flake.ImportReceipt{}, err
		}
	}
	history, err := formats.ReadHistory(name, file, now)
	if err == nil {
		err = checkStart(history.Newest, now)
	}
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	project, err := db.EnsureProject(ctx, ref)
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	if history.Undated {
		if history.Uploads, err = placeBeforeIngested(ctx, project, history); err != nil {
			return flake.ImportReceipt{}, err
		}
		history.Warnings = append(history.Warnings, "the file has no started_at, so its runs are taken to be in the order of their ids, and before any that were ingested")
	}
	saved, err := project.SaveEach(ctx, history.Uploads, now)
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	if saved.ToStoredRuns > 0 {
		history.Warnings = append(history.Warnings, "some rows are new to runs that were already stored. They were added and replace nothing: where they disagree, a failure stands")
	}
	return flake.ImportReceipt{Runs: history.Runs, Results: history.Rows, Duplicate: saved.Uploads == 0, Warnings: append([]string{}, history.Warnings...)}, nil
}

// placeBeforeIngested moves undated runs to before the first that CI sent, as a
// history is of the past.
func placeBeforeIngested(ctx context.Context, project store.Project, history formats.History) (iter.Seq[flake.Upload], error) {
	first, err := project.FirstIngested(ctx)
	if err != nil || first.IsZero() {
		return history.Uploads, err
	}
	shift := first.Sub(history.Newest.StartedAt) - time.Millisecond
	return func(yield func(flake.Upload) bool) {
		for u := range history.Uploads {
			if u.Run.StartedAt = u.Run.StartedAt.Add(shift); !yield(u) {
				return
			}
		}
	}, nil
}

package manage

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// SaveRepair keeps the record of a repair that runs elsewhere. No verdict rests on it.
func SaveRepair(ctx context.Context, db *store.Store, ref flake.ProjectRef, r repairs.Repair, now time.Time) (repairs.Repair, error) {
	if strings.ContainsRune(r.Suite+r.Name, 0) || r.Chosen < 0 || r.Chosen > len(r.Patches) {
		return r, flake.Errorf(flake.ErrInvalid, "the repair names a test with a NUL in it, or a patch that it does not have: send it as `inquest fix` does")
	}
	project, err := db.EnsureProject(ctx, ref)
	if err := errors.Join(err, flake.CheckLabel("pull request", r.PullRequest)); err != nil {
		return r, err
	}
	r.UpdatedAt = now.UTC()
	for i := range r.Patches {
		r.Patches[i].Diff = secret.MaskCredentials(r.Patches[i].Diff)
	}
	return project.SaveRepair(ctx, r)
}

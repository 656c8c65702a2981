package activities

import (
	"context"

	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// Advise returns the activity of an advisory stage. If it is repeated after the stage has
// called its provider, it gives the stored stage and pays for nothing again.
func (a *Investigation) Advise(name investigation.StageName,
	run func(context.Context, store.Investigation) (investigation.Stage, error),
) func(context.Context, Ref) (starter.Stage, error) {
	return func(ctx context.Context, ref Ref) (starter.Stage, error) {
		inv, err := a.resume(ctx, ref, name)
		if err != nil {
			return starter.Stage{}, classify(ctx, err)
		}
		ended, err := inv.Stage(ctx, name)
		if err == nil && ended.Provider == "" {
			ended, err = run(ctx, inv)
		}
		return publicStage(ended), classify(ctx, err)
	}
}

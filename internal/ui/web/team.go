package web

import (
	"context"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

type teamPage struct {
	views.TeamReview
	// Earlier is the address of the period before.
	Earlier string
}

func teamReview(ctx context.Context, v *visit) error {
	view, err := v.focusedView(ctx)
	if err != nil {
		return err
	}
	if until := v.query.Get("until"); until != "" {
		if view.AsOf, err = time.Parse(time.RFC3339, until); err != nil {
			return flake.Errorf(flake.ErrInvalid, "the period's end is %.40q: write it like 2026-01-31T08:00:00Z", until)
		}
	}
	review, err := v.client.TeamReview(ctx, view)
	if err != nil {
		return err
	} else if review.Known == 0 && review.Latest == nil && view.AsOf.IsZero() {
		return v.firstReport()
	}
	return v.show(sheet{Title: "Team review"}, "team", teamPage{review, v.here("until", review.From.UTC().Format(time.RFC3339Nano))})
}

package web

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

func repairs(ctx context.Context, v *visit) error {
	list, err := v.client.Repairs(ctx, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	p := flake.Page[reviewedRepair]{NextCursor: list.NextCursor}
	if p.Items, err = v.withReviews(ctx, list.Repairs...); err != nil {
		return err
	}
	return v.show(sheet{Title: "Repairs", Live: slices.ContainsFunc(p.Items, reviewedRepair.running)}, "repairs", p)
}

func repair(ctx context.Context, v *visit) error {
	r, err := v.client.Repair(ctx, v.id())
	if err != nil {
		return err
	}
	reviewed, err := v.withReviews(ctx, r)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Repair of " + r.Test, Live: reviewed[0].running()}, "repair", reviewed[0])
}

// reviewedRepair is a repair with its review, if it has one.
type reviewedRepair struct {
	flake.Repair
	Review *flake.Review
}

func (r reviewedRepair) running() bool { return r.Outcome == "" }

// State is its outcome, until a person has ruled on it.
func (r reviewedRepair) State() string {
	if r.Review != nil && r.Review.Ruling != nil {
		return ruled(r.Review.Ruling)
	}
	return string(r.Outcome)
}

// withReviews finds the reviews of those repairs that have one. A repair does not name its
// review, so the queue is searched as far as need be, in the order in which a review moves.
func (v *visit) withReviews(ctx context.Context, repairs ...flake.Repair) ([]reviewedRepair, error) {
	const longestPage = 1000
	reviewed, sought := make([]reviewedRepair, len(repairs)), map[string]int{}
	for i, r := range repairs {
		if reviewed[i].Repair = r; r.Outcome == flake.NeedsReview {
			sought[r.ID] = i
		}
	}
	for _, ended := range []bool{false, true} {
		for cursor, more := "", true; more && len(sought) > 0; more = cursor != "" {
			list, err := v.client.Reviews(ctx, ended, cursor, longestPage)
			if err != nil {
				return nil, err
			}
			for _, review := range list.Items {
				if i, ok := sought[review.Subject]; ok && review.Kind == flake.RepairReview {
					reviewed[i].Review = &review
					delete(sought, review.Subject)
				}
			}
			cursor = list.NextCursor
		}
	}
	return reviewed, nil
}

type diffLine struct{ Class, Text string }

func diffLines(diff string) (lines []diffLine) {
	inHunk := false
	for line := range strings.Lines(diff) {
		class := ""
		switch {
		case strings.HasPrefix(line, "@@"):
			class, inHunk = "hunk", true
		case strings.HasPrefix(line, "diff ") || !inHunk:
			class, inHunk = "file", false
		case line[0] == '+':
			class = "added"
		case line[0] == '-':
			class = "removed"
		}
		lines = append(lines, diffLine{class, strings.TrimRight(line, "\r\n")})
	}
	return lines
}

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
	return v.show(sheet{Title: "Repairs", Live: slices.ContainsFunc(list.Items, func(r flake.Repair) bool { return r.Outcome == "" })}, "repairs", list)
}

type repairPage struct {
	flake.Repair
	// Review is its own, while that waits.
	Review *flake.Review
}

func repair(ctx context.Context, v *visit) (err error) {
	var p repairPage
	if p.Repair, err = v.client.Repair(ctx, v.id()); err != nil {
		return err
	}
	for waiting := v.Waiting; p.Outcome == flake.NeedsReview && p.Review == nil; {
		if i := slices.IndexFunc(waiting.Items, func(r flake.Review) bool { return r.Kind == flake.RepairReview && r.Subject == p.ID }); i >= 0 {
			p.Review = &waiting.Items[i]
		} else if waiting.NextCursor == "" {
			break
		} else if waiting, err = v.client.Reviews(ctx, false, waiting.NextCursor, pageLength); err != nil {
			return err
		}
	}
	return v.show(sheet{Title: "Repair of " + p.Test, Live: p.Outcome == ""}, "repair", p)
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

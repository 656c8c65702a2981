package web

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

func showRepairs(ctx context.Context, v *visit) error {
	list, err := v.client.Repairs(ctx, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Repairs", Live: slices.ContainsFunc(list.Items, running)}, "repairs", list)
}

func repair(ctx context.Context, v *visit) error {
	r, err := v.client.Repair(ctx, v.id())
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Repair of " + r.Test, Live: running(r)}, "repair", r.AsRuled())
}

func running(r repairs.Repair) bool { return r.Outcome == "" }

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

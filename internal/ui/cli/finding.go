package cli

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

const (
	stripWidth  = 24
	stripLegend = "Recent runs, oldest first: · passed  ✗ failed  ↻ passed on a retry  - did not run or count"
)

// strip draws the newest outcomes, right-aligned in width.
func strip(outcomes []flake.Outcome, width int) []console.Span {
	outcomes = outcomes[max(0, len(outcomes)-width):]
	spans := []console.Span{console.Plain.Text(strings.Repeat(" ", width-len(outcomes)))}
	for _, outcome := range outcomes {
		mark := console.Dim.Text("-")
		switch outcome {
		case flake.Passed:
			mark = console.Green.Text("·")
		case flake.Failed:
			mark = console.Red.Text("✗")
		case flake.Recovered:
			mark = console.Yellow.Text("↻")
		default:
		}
		if last := &spans[len(spans)-1]; last.Style == mark.Style {
			last.Text += mark.Text
		} else {
			spans = append(spans, mark)
		}
	}
	return spans
}

func verdictStyle(v flake.Verdict) console.Style {
	switch {
	case v.IsBreak():
		return console.Red
	case v == flake.Flaky:
		return console.Yellow
	case v == flake.Stable:
		return console.Green
	default:
		return console.Cyan
	}
}

func nameAndTraits(f flake.Finding) []console.Span {
	spans := []console.Span{console.Name.Text(f.String())}
	for _, trait := range f.Traits {
		spans = append(spans, console.Plain.Text("  "), console.Dim.Text(string(trait)))
	}
	return spans
}

func verdictLine(f flake.Finding) []console.Span {
	return slices.Concat([]console.Span{verdictStyle(f.Verdict).Text(string(f.Verdict)), console.Plain.Text("  ")}, nameAndTraits(f))
}

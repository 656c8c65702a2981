package cli

import (
	"cmp"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

func drawCause(p *console.Page, depth int, label string, h investigation.Hypothesis) {
	line := []console.Span{console.Dim.Text(label), console.Bold.Text(h.Cause)}
	if h.Source == investigation.ByModel {
		line = append(line, console.Dim.Text(" (model)"))
	}
	for _, claim := range h.Claims {
		if claim.Kind == "quote" {
			line = append(line, console.Plain.Text(", from "), console.Name.Sprintf("%q", flake.Clip(claim.Value, 120)))
		}
	}
	p.Line(depth, append(line, console.Plain.Text(". "+h.Summary+" "+h.Next))...)
}

// drawRejections shows what a model said of one test that did not hold.
func drawRejections(p *console.Page, depth int, test string, rejections []investigation.Rejection) {
	for _, r := range rejections {
		if r.Test != test {
			continue
		}
		line := []console.Span{console.Dim.Sprintf("rejected (%s, try %d): ", r.Reason, r.Try), console.Name.Text(cmp.Or(r.Cause, "the reply"))}
		if r.Claim != nil {
			line = append(line, console.Dim.Text(", its claim "), console.Name.Sprintf("%s %q of %s", r.Claim.Kind, r.Claim.Value, r.Claim.Evidence))
		}
		p.Line(depth, append(line, console.Dim.Text(". "+r.Why))...)
	}
}

func drawSources(p *console.Page, a investigation.Advice) {
	if len(a.Sources) == 0 {
		return
	}
	p.Heading(console.Plain.Text("Sources, from a search for "), console.Name.Text(a.Query))
	for _, source := range a.Sources {
		line := []console.Span{console.Name.Text(source.URL), console.Plain.Text("  " + source.Title)}
		switch i := slices.IndexFunc(a.Captures, func(c investigation.Capture) bool { return c.URL == source.URL }); {
		case i < 0:
		case a.Captures[i].Error != "":
			line = append(line, console.Dim.Text("  not captured: "+a.Captures[i].Error))
		default:
			line = append(line, console.Dim.Sprintf("  captured as %s", a.Captures[i].SHA256))
		}
		p.Line(1, line...)
	}
}

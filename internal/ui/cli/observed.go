package cli

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func drawObservation(p *console.Page, o views.Observation) {
	const shown = 10
	p.Heading(console.Bold.Sprintf("The gate has observed %s since %s", flake.Plural(o.Runs, "run"), flake.FormatTime(o.Since)))
	p.Line(1, console.Plain.Sprintf("It would have saved %d of %s, and blocked %s.", o.Saved, flake.Plural(o.RedRuns, "red build"), flake.Plural(o.Caught, "green one")))
	p.Line(1, console.Plain.Sprintf("Of its %s, %d later proved wrong.", flake.Plural(o.Excuses, "excuse"), len(o.Wrong)))
	for _, e := range o.Wrong[:min(shown, len(o.Wrong))] {
		p.Line(2, console.Name.Text(e.String()), console.Plain.Sprintf(" in run %s, as %s", strings.TrimSuffix(e.Run+" on "+e.Env, " on "), e.Reason))
	}
	if len(o.Wrong) > shown {
		p.Line(2, console.Dim.Text("The rest are in --format json."))
	}
}

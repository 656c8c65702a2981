package cli

import (
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func drawReview(p *console.Page, r views.TeamReview) {
	const shown = 10
	p.Heading(console.Bold.Text(r.Title()))
	for _, sentence := range r.Summary() {
		p.Line(1, console.Plain.Text(sentence))
	}
	for _, list := range r.Sections() {
		p.Heading(console.Plain.Sprintf("%s (%d)", list.Title, len(list.Rows)))
		for _, row := range list.Rows[:min(shown, len(list.Rows))] {
			p.Line(1, console.Name.Text(row.String()))
			p.Line(2, console.Plain.Text(row.Sentence()))
		}
		if len(list.Rows) > shown {
			p.Line(1, console.Dim.Sprintf("And %d more, which --format json lists.", len(list.Rows)-shown))
		}
	}
}

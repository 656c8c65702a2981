package console

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// Page is a result being written, as text or as Markdown. Whatever it is given
// stays text: nothing can become a terminal escape, a link or a mention.
type Page struct {
	out              *bytes.Buffer
	markdown, colour bool
	width            int // of the terminal, or 0
}

// Style is how a span looks. The values are terminal codes.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
	// Name is for identifiers: plain on a terminal, and code in Markdown.
	Name Style = "0"
)

// Span is text in one style.
type Span struct {
	Style Style
	Text  string
}

// Sprintf returns formatted text in the style.
func (s Style) Sprintf(format string, args ...any) Span { return Span{s, fmt.Sprintf(format, args...)} }

// Text returns text in the style.
func (s Style) Text(text string) Span { return Span{s, text} }

// Heading starts a section.
func (p *Page) Heading(spans ...Span) {
	p.Gap()
	if p.markdown {
		p.out.WriteString("### " + p.render(spans) + "\n\n")
		return
	}
	p.out.WriteString(p.paint(Bold, p.render(spans)) + "\n")
}

// Gap leaves an empty line, unless there is one.
func (p *Page) Gap() {
	if p.out.Len() > 0 && !bytes.HasSuffix(p.out.Bytes(), []byte("\n\n")) {
		p.out.WriteByte('\n')
	}
}

// Line writes a line. Indented lines are list items in Markdown.
func (p *Page) Line(depth int, spans ...Span) {
	switch {
	case !p.markdown:
		indent := strings.Repeat("  ", depth)
		p.out.WriteString(p.wrap(strings.TrimRight(indent+p.render(spans), " "), indent+"  ") + "\n")
	case depth == 0:
		p.Gap()
		p.out.WriteString(p.render(spans) + "\n\n")
	default:
		p.out.WriteString(strings.Repeat("  ", depth-1) + "- " + strings.TrimSpace(p.render(spans)) + "\n")
	}
}

// Block writes a test's output, verbatim.
func (p *Page) Block(text string) {
	p.Gap()
	for line := range strings.Lines(quote.Printable(text)) {
		p.out.WriteString(strings.TrimRight("    "+line, " \n") + "\n") // indented, so also code in Markdown
	}
	p.Gap()
}

// Table writes rows in columns. Only Markdown needs the header.
func (p *Page) Table(header []string, rows [][]Span) {
	if p.markdown {
		p.Gap()
		p.out.WriteString("| " + strings.Join(header, " | ") + " |\n|" + strings.Repeat("---|", len(header)) + "\n")
		for _, row := range rows {
			for _, cell := range row {
				p.out.WriteString("| " + strings.ReplaceAll(p.render([]Span{cell}), "|", `\|`) + " ")
			}
			p.out.WriteString("|\n")
		}
		return
	}
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell.Text))
		}
	}
	for _, row := range rows {
		var spans []Span
		for i, cell := range row {
			spans = append(spans, cell, Plain.Text(strings.Repeat(" ", widths[i]-ansi.StringWidth(cell.Text)+2)))
		}
		p.Line(1, spans...)
	}
}

func (p *Page) render(spans []Span) string {
	var out strings.Builder
	for _, span := range spans {
		text := strings.ReplaceAll(quote.Printable(span.Text), "\n", " ")
		switch {
		case text == "":
		case !p.markdown:
			out.WriteString(p.paint(span.Style, text))
		case span.Style == Name:
			out.WriteString(quote.Code(text))
		default:
			out.WriteString(quote.Markdown(text))
		}
	}
	return out.String()
}

// wrap breaks a line between words to fit the terminal, indenting what follows.
func (p *Page) wrap(line, indent string) string {
	if p.width == 0 {
		return line
	}
	var out strings.Builder
	column := 0
	for word := range strings.SplitAfterSeq(line, " ") {
		width := ansi.StringWidth(word)
		// A word too long for any line stays where it is.
		if column+width > p.width && len(indent)+width <= p.width {
			out.WriteString("\n" + indent)
			column = len(indent)
		}
		out.WriteString(word)
		column += width
	}
	return out.String()
}

func (p *Page) paint(style Style, text string) string {
	if !p.colour || style == Plain || style == Name {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

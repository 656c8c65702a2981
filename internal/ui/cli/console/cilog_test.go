package console

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestNoOutputHoldsARunnersCommand(t *testing.T) {
	for _, text := range []string{
		"::error::x", " \t::add-mask::x", "\u00a0\u3000::error::x", "a\n::error::x", "a\r::error::x", "a\n\n  ::stop-commands::x",
		"a ##[error]x", "###[error]x", `\##[error]x`, "a ##vso[task.complete]x",
	} {
		for _, format := range []string{"text", "md", "json"} {
			var out, log bytes.Buffer
			c := &Console{Out: &out, Err: &log, Getenv: func(string) string { return "" }, format: format}
			c.Notice(text)
			logger, err := c.Logger()
			if err != nil {
				t.Fatal(err)
			}
			logger.WarnContext(t.Context(), text, "file", text)
			err = c.Show(text, func(p *Page) {
				p.Heading(Plain.Text(text))
				p.Line(0, Plain.Text(text))
				p.Line(1, Name.Text(text))
				p.Block(text)
			})
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.FieldsFuncSeq(log.String()+out.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
				if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
					t.Errorf("%q as %s gives the command %q", text, format, line)
				}
			}
			var read string
			if format == "json" && (json.Unmarshal(out.Bytes(), &read) != nil || read != text) {
				t.Errorf("%q became %s", text, &out)
			}
		}
	}
}

func TestAnAnnotationIsOneCommand(t *testing.T) {
	var log bytes.Buffer
	(&Console{Err: &log, NoLinks: true}).Annotate(LevelError, "a::b,file=c", "100%0A\n::error::https://d.example")
	if want := "\n::error title=a%3A%3Ab%2Cfile=c::100%250A%0A\\::error::https[:]//d.example\n"; log.String() != want {
		t.Errorf("got %q, want %q", &log, want)
	}
}

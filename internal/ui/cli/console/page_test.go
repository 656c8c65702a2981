package console

import (
	"bytes"
	"testing"
)

func TestUsersTextStaysText(t *testing.T) {
	for _, c := range []struct {
		page Page
		span Span
		want string
	}{
		{Page{}, Name.Text("a\x1b[2J\u202eb\nc"), "a\uFFFD[2J\uFFFDb c\n"},
		{Page{}, Red.Text("a"), "a\n"},
		{Page{width: 9}, Plain.Text("one two three"), "one two \n  three\n"},
		{Page{colour: true}, Red.Text("a"), "\x1b[31ma\x1b[0m\n"},
		{Page{markdown: true}, Name.Text("a`b"), "`` a`b ``\n\n"},
		{Page{markdown: true}, Plain.Text("ask @team <b>now</b> [a](b) https://c #1 _d_ snake_case"), "ask `@team` `<b>now</b>` `[a](b)` `https://c` `#1` `_d_` snake_case\n\n"},
		{Page{markdown: true}, Plain.Text("see GH-12 at WWW.a.example"), "see `GH-12` at `WWW.a.example`\n\n"},
	} {
		c.page.out = new(bytes.Buffer)
		if c.page.Line(0, c.span); c.page.out.String() != c.want {
			t.Errorf("got %q, want %q", c.page.out, c.want)
		}
	}
}

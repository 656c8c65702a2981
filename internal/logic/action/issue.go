package action

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/quote"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// Site is the address of a project's pages, or empty if that is not known.
type Site string

// SiteOf returns a project's on a server, without any password. It is empty if the server's address is unknown.
func SiteOf(server string, ref flake.ProjectRef) Site {
	public, err := url.Parse(server)
	if err != nil || public.Host == "" {
		return ""
	}
	return Site((&url.URL{Scheme: public.Scheme, Host: public.Host, Path: public.Path}).JoinPath("p", ref.Org, ref.Project).String())
}

// Link returns the address of one of its pages, or nothing.
func (s Site) Link(list, id string) string {
	if s == "" {
		return ""
	}
	return string(s) + "/" + list + "/" + strings.NewReplacer("(", "%28", ")", "%29").Replace(url.PathEscape(id))
}

func title(isBreak bool, members []flake.Finding) string {
	what := "Flaky"
	switch {
	case isBreak && members[0].Has(flake.WasFlaky):
		what = "Was flaky, now really failing"
	case isBreak:
		what = "Failing"
	}
	if what += ": " + quote.Code(flake.Clip(strings.ReplaceAll(members[0].String(), "`", "'"), 150)); len(members) > 1 {
		what += " and " + flake.Plural(len(members)-1, "more test")
	}
	return what
}

// Described is how many of a ticket's tests its issue and its alert tell of.
const Described = 10

// Case is one test of an issue, with the address of any pull request that fixes it.
type Case struct {
	views.Explanation
	Fix string
}

// IssueBody words a ticket's issue, from its first few tests.
func IssueBody(t Ticket, cases []Case, site Site) string {
	var d document
	if t.Recovered {
		d.line("**Recovered.** Inquest reopens this for a failure in a run that starts after it was closed.")
	}
	for i, c := range cases {
		if d.Len() > 3*sectionBytes {
			cases = cases[:i]
			break
		}
		d.line("### %s", quote.Code(flake.Clip(c.String(), 300)))
		d.line("**%s**: %s", strings.ReplaceAll(string(c.Verdict), "_", " "), prose(c.Why))
		d.facts(c.Signature, c.Evidence, c.Causes, c.Fix, site.Link("tests", c.ID))
	}
	if more := len(t.Tests) - len(cases); more > 0 {
		d.line("And %s.", flake.Plural(more, "more test"))
	}
	if len(t.Filed.Owners) > 0 {
		d.line("By CODEOWNERS, this is for @%s.", strings.Join(t.Filed.Owners, ", @"))
	}
	d.line("<sub>Inquest keeps this text up to date, and closes the issue on recovery. Close it as not planned to hear no more.</sub>")
	return d.String()
}

// sectionBytes is the room in which a list starts its entries. The longest entry has about twice
// that, and GitHub takes 65,536 characters.
const sectionBytes = 6_000

// document is Markdown being written.
type document struct{ strings.Builder }

func (d *document) line(format string, args ...any) { fmt.Fprintf(d, "\n"+format+"\n", args...) }

// prose is a sentence that may quote a test.
func prose(text string) string { return quote.Markdown(flake.Clip(text, 400)) }

// facts lists what is known of one failure.
func (d *document) facts(signature string, evidence []flake.Evidence, causes []investigation.Hypothesis, fix, page string) {
	const mostEvidence = 3
	d.WriteString("\n")
	if signature != "" {
		fmt.Fprintf(d, "- Error: %s\n", quote.Code(flake.Clip(signature, 300)))
	}
	shown := 0
	for _, e := range evidence {
		if !e.QuotesFailure() && (shown < mostEvidence || e.Kind == flake.EvidenceChange) {
			fmt.Fprintf(d, "- Evidence: %s\n", prose(e.Summary))
			shown++
		}
	}
	if len(causes) > 0 {
		fmt.Fprintf(d, "- Hypothesis, from %s: %s %s\n", map[investigation.Mode]string{investigation.ByRules: "rules", investigation.ByModel: "a model"}[causes[0].Source], prose(causes[0].Summary), prose(causes[0].Next))
	}
	if fix != "" {
		fmt.Fprintf(d, "- Proposed fix: %s\n", fix)
	}
	if page != "" {
		fmt.Fprintf(d, "- [Its history](%s)\n", page)
	}
}

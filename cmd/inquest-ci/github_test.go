package main

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/inquest-ci/inquest/internal/flake"
)

func onGitHub(t *testing.T) job {
	j := newJob(t, reliable)
	j.env = append(j.env, "GITHUB_ACTIONS=true", "GITHUB_JOB=test", "GITHUB_REF_NAME=main", "GITHUB_STEP_SUMMARY=summary.md")
	return j
}

func (j job) summary() string { return string(must(os.ReadFile(filepath.Join(j.dir, "summary.md")))) }

// failing is a report in which each test fails with its name for a message.
func failing(names ...string) string {
	var cases strings.Builder
	for _, name := range names {
		text := strings.NewReplacer("\n", "&#10;", "\r", "&#13;").Replace(html.EscapeString(name))
		fmt.Fprintf(&cases, `<testcase name="%s"><failure message="%[1]s"/></testcase>`, text)
	}
	return "<testsuite>" + cases.String() + "</testsuite>"
}

// commands returns the lines of a log that GitHub's runner would obey.
func commands(log string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' }), func(line string) bool {
		return !strings.HasPrefix(strings.TrimSpace(line), "::") && !strings.Contains(line, "##[")
	})
}

func TestEachDecisionGetsAnAnnotationAndTheSummaryIsAppended(t *testing.T) {
	j := onGitHub(t)
	j.write("main.xml", failing("old"))
	j.shell(0, "inquest-ci ingest main.xml --run 1 --env linux")
	j.write("pull.xml", strings.Replace(failing("old", "new"), "</testsuite>", `<testcase name="shaky"><flakyFailure message="slow"/></testcase></testsuite>`, 1))
	j.write("summary.md", "the tests' own")

	out, log := j.shell(1, "inquest-ci gate pull.xml --run 2 --env linux --pull-request 7 --allow-inherited --format json")
	want := []string{
		"::error title=blocking (no_flake_history)%3A new on linux::It has no earlier result, so it is not known to flake.%0Anew",
		"::warning title=inherited (failing_on_default_branch)%3A old on linux::The default branch has failed this way since run 1.%0Aold",
		"::notice title=excused (recovered)%3A shaky on linux::It failed and then passed on a retry.%0Aslow",
	}
	if got := commands(log); !slices.Equal(got, want) || !json.Valid([]byte(out)) {
		t.Errorf("got the commands %q, and the result %s", got, out)
	}
	if got := j.summary(); !strings.HasPrefix(got, "the tests' own\n\n### Inquest: job `test on linux`\n\nBlocked: 3 failures") || !strings.Contains(got, "`shaky`") {
		t.Errorf("got the summary\n%s", got)
	}
}

func TestASummaryThatCannotBeWrittenChangesNoAnswer(t *testing.T) {
	j := onGitHub(t)
	j.write("r.xml", passed)
	if _, log := j.shell(0, "GITHUB_STEP_SUMMARY=. inquest-ci gate r.xml"); !strings.Contains(log, "summary was not written") {
		t.Errorf("got %q", log)
	}
}

func TestAFloodOfFailuresKeepsWithinGitHubsLimits(t *testing.T) {
	j := onGitHub(t)
	var names []string
	for letter := range 60 {
		names = append(names, string(rune('Ā'+letter))+strings.Repeat(" @all", 6000))
	}
	j.write("r.xml", failing(names...))
	_, log := j.shell(1, "inquest-ci gate r.xml")
	if n, size := len(commands(log)), len(j.summary()); n != 10 || size > 1<<20 {
		t.Errorf("got %d annotations, and a summary of %d bytes", n, size)
	}
	j.checkMarkdown(j.summary())
}

func TestATestsTextStaysText(t *testing.T) {
	names := []string{
		"::stop-commands::x", "a\n::add-mask::x\r::set-output name=x::y", "a ##[group]x", "a%0A::debug::x,file=x",
		"@team #1 GH-2 :: <img src=x> <!--", "[a](https://a.example) ![b](//b.example) www.c.example d@e.example",
		"` @team `` <b>x</b> ``` https://a.example \\`", "```\n<b>x</b>\n\n# @team", "&#64;team \\<b> $x$ [a]: b",
	}
	own := regexp.MustCompile(`^::error title=blocking \(no_flake_history\)[^:,]*::`)
	for _, format := range []string{"text", "md", "json"} {
		j := onGitHub(t)
		j.write("r.xml", failing(names...))
		j.shell(0, "inquest-ci ingest r.xml --run 1 --job other") // so that a warning names the tests too
		out, log := j.shell(1, `inquest-ci gate r.xml --run 1 --format `+format)

		all := commands(out + log)
		if strays := slices.DeleteFunc(slices.Clone(all), own.MatchString); len(strays) > 0 || len(all) != len(names) || strings.Contains(log, "://") {
			t.Errorf("%s: of %d commands these are the tests': %q\n%s", format, len(all), strays, log)
		}
		j.checkMarkdown(j.summary())
		var answer flake.Answer
		switch format {
		case "md":
			j.checkMarkdown(out)
		case "text":
			if strings.Contains(out, "://") {
				t.Errorf("the log has a link:\n%s", out)
			}
		default:
			must(0, json.Unmarshal([]byte(out), &answer))
			if !slices.ContainsFunc(answer.Failures, func(f flake.Failure) bool { return f.Name == "a ##[group]x" }) {
				t.Errorf("a name has changed:\n%s", out)
			}
		}
	}
}

var (
	codeSpans = regexp.MustCompile(`<code>[^<]*</code>`)
	ownTags   = regexp.MustCompile(`</?(h3|p|ul|li)>`)
)

// checkMarkdown renders a page as GitHub does, and demands that outside code spans
// it has no element but the page's own, and nothing that GitHub would link.
func (j job) checkMarkdown(text string) {
	j.Helper()
	var page strings.Builder
	must(0, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(text), &page))
	rest := ownTags.ReplaceAllString(codeSpans.ReplaceAllString(page.String(), ""), "")
	if active := regexp.MustCompile(`.{0,40}([<@#$]|GH-\d).{0,40}`).FindAllString(rest, 5); active != nil || !strings.Contains(page.String(), "@") {
		j.Errorf("%q is active, or the tests' text is missing, in\n%.3000s", active, text)
	}
}

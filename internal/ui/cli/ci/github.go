package ci

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

func onGitHub(c *console.Console) bool { return c.Getenv("GITHUB_ACTIONS") == "true" }

// tellGitHub shows an answer on the run's page. Failing to does not change the answer.
func tellGitHub(c *console.Console, a flake.Answer) {
	annotate(c, a)
	if path := c.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := appendSummary(path, a); err != nil {
			c.Warn(fmt.Sprintf("the step summary was not written: %s", err))
		}
	}
}

func annotate(c *console.Console, a flake.Answer) {
	const mostOfALevel = 10 // GitHub drops a step's others
	counts := map[console.Level]int{}
	add := func(level console.Level, title, message string) {
		if counts[level]++; counts[level] <= mostOfALevel {
			c.Annotate(level, flake.Clip(title, 200), flake.Clip(message, 2000))
		}
	}
	for _, p := range a.Problems {
		title := fmt.Sprintf("%s (%s)", flake.Blocking, p.Reason)
		if p.Job != nil {
			title += ": job " + p.Job.String()
		}
		add(console.LevelError, title, p.Why)
	}
	for _, group := range groupFailures(a.Failures) {
		f, level := group[0], console.LevelError
		if f.Decision == flake.Excused {
			level = console.LevelNotice
		} else if f.Decision == flake.Inherited && a.AllowInherited {
			level = console.LevelWarning
		}
		name, rest := describeGroup(group)
		add(level, fmt.Sprintf("%s (%s): %s%s", f.Decision, f.Reason, name, rest), strings.TrimSpace(f.Why+"\n"+f.Signature))
	}
}

func appendSummary(path string, a flake.Answer) error {
	text := console.Markdown(func(p *console.Page) {
		heading := []console.Span{console.Plain.Text("Inquest")}
		if a.Job != nil && a.Job.AnyAttempt() != (flake.Job{}) {
			heading = append(heading, console.Plain.Text(": job "), console.Name.Text(a.Job.String()))
		}
		p.Heading(heading...)
		p.Line(0, SummarySpan(a))
		for _, warning := range a.Warnings {
			p.Line(1, console.Plain.Text("warning: "+warning))
		}
		drawFindings(p, a)
		drawAdvice(p, a)
	})
	// GitHub drops a summary of more than 1 MiB, and the tests may have written some.
	// A cut within a line could open a code span, and so set its text free.
	if longest := 512 << 10; len(text) > longest {
		text = text[:strings.LastIndexByte(text[:longest], '\n')+1] + "\nThe rest is in the log.\n"
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n\n" + text) // apart from whatever is there
	return errors.Join(err, file.Close())
}

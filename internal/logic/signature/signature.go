// Package signature reads a failure into the parts that tell one error from
// another, and compares errors by them. It is pure. A line that it does not
// recognise counts as part of the error, so an unknown runner's errors look new
// too often rather than too seldom.
package signature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Version changes whenever Of does. A store then rebuilds its signatures from the failure texts.
const Version = 2

// Texts are what is kept of one failed attempt.
type Texts struct{ Message, Output string }

// TextsOf returns the texts of an attempt that a reader gave.
func TextsOf(a flake.Attempt) Texts { return Texts{Message: a.Message, Output: a.Output} }

// Of reads a failure.
func Of(t Texts) flake.Signature {
	if hidden, ok := readHidden(t); ok {
		return hidden
	}
	errors := read(t)
	if len(errors) == 0 {
		return flake.Signature{}
	}
	s := flake.Signature{Text: textOf(errors[0]), Errors: errors}
	if t.Output != "" {
		s.Text = textOfMessage(t.Message, errors[0])
	}
	if len(errors) == 1 && errors[0] == fromText(s.Text) {
		s.Errors = nil
	}
	return s
}

// ErrorsOf returns the errors of a failed attempt.
func ErrorsOf(link flake.Link) []flake.ErrorParts {
	if link.Errors == nil {
		return []flake.ErrorParts{fromText(link.Signature)}
	}
	return link.Errors
}

// textOfMessage is a signature's text where there is output too. That text leaves Inquest in alerts
// and issues, so it takes from the output only the first line of an error that the message lacks.
func textOfMessage(message string, first flake.ErrorParts) string {
	if said := (reported{message: message}).errors(""); len(said) > 0 && !SaysNothing(message) {
		return textOf(said[0])
	}
	return flake.Clip(heading(first), textBytes)
}

const textLines, textBytes = 8, 600

// FitsBriefly reports whether all of a message counts even if no output goes with it.
func FitsBriefly(message string) bool {
	return len(message) < textBytes/2 && !strings.Contains(message, "\n")
}

// textOf is the start of what an error says.
func textOf(e flake.ErrorParts) string {
	lines := slices.Concat([]string{heading(e)}, split(e.Detail))
	return flake.Clip(strings.Join(lines[:min(len(lines), textLines)], "\n"), textBytes)
}

func fromText(text string) flake.ErrorParts {
	first, detail, _ := strings.Cut(text, "\n")
	e := flake.ErrorParts{Detail: detail, Brief: true}
	e.Type, e.Message = splitType(first)
	return e
}

func read(t Texts) []flake.ErrorParts {
	output, unparted := strings.CutPrefix(t.Output, Unparted)
	if t.Output = output; t.Output == "" && !isGoLog(t.Message, "") {
		return readBrief(t.Message)
	}
	if unparted && !isGoLog(t.Message, t.Output) {
		return readUnparted(reported{t.Message, t.Output})
	}
	all, captured := part(t.Message, t.Output)
	var errors []flake.ErrorParts
	logIsRead := false
	for _, r := range all[:min(len(all), mostErrors+1)] {
		if told := r.isToldBy(captured); !told || !logIsRead {
			errors, logIsRead = append(errors, r.errors(captured)...), logIsRead || told
		} else {
			errors = append(errors, r.errors("")...)
		}
	}
	if len(all) > mostErrors && len(errors) > 0 {
		errors[0].Gap = flake.ErrorTooLong
	}
	if strings.Contains(t.Message+all[0].body, rustPanicHint) { // another thread's panic is only in the captured output
		errors = append(errors, finish(slices.DeleteFunc(readLines(captured), func(d *draft) bool { return !d.panicked }))...)
	}
	return distinct(errors)
}

// readBrief reads a failure of which only a message was kept. A long one has likely
// been cut, so only its start can be compared.
func readBrief(message string) []flake.ErrorParts {
	const long = 1000
	if end := strings.LastIndexByte(message, '\n'); len(message) > long && end > 0 && !leftOut.MatchString(message) {
		message = message[:end]
	}
	errors := reported{message: message}.errors("")
	for i, e := range errors {
		start := fromText(textOf(e))
		if errors[i].Brief = true; e.Message != "" && (start.Message != e.Message || start.Detail != e.Detail) {
			errors[i].Message, errors[i].Detail, errors[i].Cause = start.Message, start.Detail, ""
		}
	}
	return distinct(errors)
}

// errors reads one reported error, which may hold several.
func (r reported) errors(captured string) []flake.ErrorParts {
	if strings.HasSuffix(r.message, NoText) {
		return []flake.ErrorParts{{Message: maskLine(r.message), Gap: flake.NoErrorText}}
	}
	var drafts []*draft
	text := r.message + "\n" + r.body
	if r.isToldBy(captured) {
		drafts, text = readLog(captured), captured
		if len(drafts) > 0 && hasDigit(r.message) && SaysNothing(r.message) && !strings.Contains(r.message, rustPanicHint) { // an exit code
			drafts[0].lines = append(drafts[0].lines, r.message)
		}
	} else {
		drafts = r.drafts()
	}
	errors := finish(drafts)
	switch {
	case len(errors) == 0 && r.body+captured != "":
		return []flake.ErrorParts{{Message: NoText, Gap: flake.NoErrorText}}
	case len(errors) == 0: // a history file may say no more than that it failed
		return finish([]*draft{{lines: split(r.message)}})
	case leftOut.MatchString(text):
		errors[0].Gap = flake.ErrorTooLong
	}
	return errors
}

// isToldBy reports whether the error is to be found only in what the test printed.
func (r reported) isToldBy(captured string) bool {
	return captured != "" && SaysNothing(r.body) && (SaysNothing(r.message) || strings.HasSuffix(captured, r.message))
}

// drafts reads a message and its body, which mostly repeats it, as one.
func (r reported) drafts() []*draft {
	if isGoLog(r.message, r.body) {
		return readGoLog(cmp.Or(r.body, r.message))
	}
	body := readLines(r.body)
	if SaysNothing(r.message) || strings.HasPrefix(r.body, strings.TrimSuffix(r.message, "…")) || playwrightTitle.MatchString(r.body) {
		return body
	}
	message := readLines(r.message)
	if len(message) == 0 || len(body) == 0 {
		return append(message, body...)
	}
	message[0].absorb(body[0])
	return slices.Concat(message, body[1:])
}

// readUnparted reads a text in which what the test printed may follow the error
// with nothing between. Only a stack trace shows where an error ends.
func readUnparted(r reported) []flake.ErrorParts {
	drafts := r.drafts()
	errors := finish(drafts)
	if len(drafts) == 0 || !drafts[0].isClosed() || leftOut.MatchString(r.body) {
		errors = append(briefly(r.message, errors), errors...)
	}
	for i := 1; i < len(errors); i++ {
		errors[i].Unsure = true
	}
	if strings.HasSuffix(r.body, r.message) { // the message may be the end of a log
		for _, e := range finish(readLog(r.body)) {
			e.Unsure = true
			errors = append(errors, e)
		}
	}
	return distinct(errors)
}

// briefly returns what a message says, or else the first line of the errors read with it.
func briefly(message string, errors []flake.ErrorParts) []flake.ErrorParts {
	if SaysNothing(message) && len(errors) > 0 {
		message = heading(errors[0])
	}
	return readBrief(message)
}

const mostErrors = 100

// distinct drops repeats, and bounds how many errors one failure has.
func distinct(errors []flake.ErrorParts) []flake.ErrorParts {
	var kept []flake.ErrorParts
	for _, e := range errors {
		switch {
		case slices.Contains(kept, e):
		case len(kept) == mostErrors:
			kept[0].Gap = flake.ErrorTooLong
			return kept
		default:
			kept = append(kept, e)
		}
	}
	return kept
}

func split(lines string) []string {
	if lines == "" {
		return nil
	}
	return strings.Split(lines, "\n")
}

package signature

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Hide returns texts that hold only digests of a failure's errors. A later failure matches
// them if it has the same parts. Digests cannot show which values vary, so they match less than text does.
func Hide(t Texts) Texts {
	s := Of(t)
	if _, ok := readHidden(t); ok {
		return t
	} else if s.Text == "" && s.Errors == nil {
		return Texts{}
	}
	hidden := each(ErrorsOf(flake.Link{Signature: s.Text, Errors: s.Errors}), func(e flake.ErrorParts) flake.ErrorParts {
		h := flake.ErrorParts{Digest: wholeDigest(e), Log: strings.Join(logDigests(e), "\n"), Unsure: e.Unsure, Gap: e.Gap}
		if e.Brief {
			h.Digest = briefDigest(e.Type, linesOf(e))
		}
		return h
	})
	encoded, _ := json.Marshal(hidden) // it is plain data
	return Texts{Message: "hidden error " + digest(s.Text), Output: hiddenErrors + "\n" + string(encoded)}
}

// readHidden reads what Hide wrote.
func readHidden(t Texts) (s flake.Signature, ok bool) {
	encoded, ok := strings.CutPrefix(t.Output, hiddenErrors)
	s.Text = t.Message
	return s, ok && json.Unmarshal([]byte(encoded), &s.Errors) == nil && len(s.Errors) > 0 &&
		!slices.ContainsFunc(s.Errors, func(e flake.ErrorParts) bool { return e.Digest == "" })
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

func wholeDigest(e flake.ErrorParts) string {
	return digest("whole", e.Type, e.Message, e.Detail, e.Cause, e.Frame.File, e.Frame.Function, e.Frame.Statement)
}

func briefDigest(errorType string, lines []string) string {
	return digest(append([]string{"brief", errorType[strings.LastIndexAny(errorType, `.:\`)+1:]}, lines...)...)
}

// logDigests has one for each line of an error's log. Numbers count, unless they vary within that log.
func logDigests(e flake.ErrorParts) (all []string) {
	first := map[string]string{}
	for _, line := range split(e.Log) {
		exact, form := lineDigests(line)
		if first[form] = cmp.Or(first[form], exact); first[form] != exact {
			exact = form
		}
		all = append(all, exact)
	}
	return all
}

// lineDigests leaves out the words that are made anew in each run, and for the form numbers too.
func lineDigests(line string) (exact, form string) {
	kept, words := []string{"line"}, []string{"form"}
	for _, w := range wordsOf(line) {
		switch {
		case w.generated:
			kept, words = append(kept, ""), append(words, "")
		case w.variable:
			kept, words = append(kept, w.text), append(words, "")
		default:
			kept, words = append(kept, w.text), append(words, w.text)
		}
	}
	return digest(kept...), digest(words...)
}

// digests is a set of hidden errors, and of the lines of their logs.
type digests map[string]bool

func (d digests) add(e flake.ErrorParts) {
	for _, known := range append(split(e.Log), e.Digest) {
		d[known] = true
	}
}

func (d digests) lacksLine(line string) bool {
	exact, form := lineDigests(line)
	return !d[exact] && !d[form]
}

func (d digests) has(e flake.ErrorParts) bool {
	switch {
	case len(d) == 0 || e.Digest != "":
		return d[e.Digest]
	case d[wholeDigest(e)] && !slices.ContainsFunc(split(e.Log), d.lacksLine):
		return true
	case e.Type != "" && !anyFailure.MatchString(e.Type) && d[briefDigest(e.Type, []string{""})]:
		return true
	}
	lines := linesOf(e)
	for n := 1; n <= min(len(lines), 2*textLines); n++ {
		if isBare := n == 1 && lines[0] == ""; (!isBare || len(lines) == 1) && (d[briefDigest(e.Type, lines[:n])] || !isBare && d[briefDigest("", lines[:n])]) {
			return true
		}
	}
	return false
}
